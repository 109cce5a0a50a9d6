-- Fills core_infusions.
select
    subject_id,
    admission_id,
    stay_id,
    feature_code,
    starts_at,
    ends_at,
    rate
from {{ ref('named_rate_spans') }}
where rate is not null
