-- One row per feature, with every rule that turns its events into part of a state.
select
    visibility.code,
    visibility.feature,
    visibility.kind,
    visibility.unit,
    visibility.delay_minutes,
    visibility.waits_for_storetime,
    limits.lower_limit,
    limits.upper_limit,
    visibility.clips_outliers,
    visibility.top_rank_count
from {{ ref('int_feature_visibility') }} as visibility
left join {{ ref('int_outlier_limits') }} as limits on visibility.code = limits.feature_code
