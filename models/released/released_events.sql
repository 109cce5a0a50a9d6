{{ config(enabled=var('importing', false)) }}

-- Stands for `events`. The files hold values only as the outlier rule left them.
select
    subject_id,
    event_time,
    visible_at,
    feature_code,
    feature,
    value as raw_value,
    value,
    true as is_time_known
from {{ ref('raw_listed_events') }}
union all
select
    subject_id,
    -- Placed just before the period that a state covers, it sets the running rate and is listed in no state.
    {{ add_minutes('visible_at', -1 - (rule('state_max_days') * 24 * 60) | round | int) }} as event_time,
    visible_at,
    feature_code,
    feature,
    rate as raw_value,
    rate as value,
    false as is_time_known
from {{ ref('raw_unlisted_rates') }}
