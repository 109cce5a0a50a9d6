-- One row per measurement, merged rate and bolus, before the rules on visibility and outliers.
select
    subject_id,
    feature_code,
    event_time,
    stored_at,
    raw_value
from {{ ref('int_measurements') }}
union all
select
    subject_id,
    feature_code,
    event_time,
    event_time as stored_at,
    rate as raw_value
from {{ ref('merged_rates') }}
where rate is not null
union all
select
    subject_id,
    feature_code,
    given_at as event_time,
    given_at as stored_at,
    amount as raw_value
from {{ ref('core_doses') }}
where left_out_reason is null
