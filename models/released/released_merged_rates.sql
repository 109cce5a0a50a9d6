{{ config(enabled=var('importing', false)) }}

-- Stands for `merged_rates`: the changes of rate that some state lists.
select
    subject_id,
    feature_code,
    feature,
    event_time,
    value as rate
from {{ ref('raw_listed_events') }}
where kind = 'rate'
