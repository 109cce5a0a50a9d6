-- One row per bolus. Two orders of the same dose in one minute are two rows.
select
    subject_id,
    feature_code,
    starttime as event_time,
    raw_value
from {{ ref('int_input_doses') }}
where left_out_reason is null and not is_rate
union all
select
    subject_id,
    feature_code,
    event_time,
    raw_value
from {{ ref('int_steroid_doses') }}
where left_out_reason is null
