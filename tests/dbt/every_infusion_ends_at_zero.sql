-- A remainder such as 1e-16 would keep an infusion active in every later state.
select
    subject_id,
    feature_code
from {{ ref('merged_rates') }}
group by subject_id, feature_code
having max_by(coalesce(rate, 0), event_time) != 0 or min(rate) < 0
