{{ config(enabled=var('wards')) }}

-- A stay's steps count from 0 without a gap, each is later than the last, and each has a glucose.
with steps as (
    select
        *,
        row_number() over by_stay - 1 as expected_step,
        lag(minute, 1, -1) over by_stay as previous_minute
    from {{ ref('domain_wards') }}
    window by_stay as (partition by patient, stay order by step)
)

select decision_id
from steps
where step != expected_step or minute <= previous_minute or glucose_mg_dl is null
