{{ config(enabled=var('wards'), materialized='table') }}

-- One row per step of a ward stay: a minute at which a draw's results were in, with the time allowed for a response.
with stays as (
    select * from {{ ref('int_ward_stays') }}
),

results as (
    select
        *,
        min(visible_at) over (partition by subject_id, event_time) as first_visible_at
    from {{ ref('int_ward_results') }}
),

draws as (
    select
        subject_id,
        event_time as drawn_at,
        -- A draw's results come in one by one. One that is very late does not hold up the others.
        max(visible_at) filter (
            where visible_at <= {{ add_minutes('first_visible_at', rule('ward_result_wait_minutes')) }}
        ) as step_time,
        min(visible_at) filter (where name = 'glucose_mg_dl') as glucose_visible_at
    from results
    group by subject_id, event_time
),

-- By time, because many results have no hadm_id.
placed as (
    {{ latest_before('draws', 'drawn_at', ['step_time', 'glucose_visible_at'], 'stays', 'starts_at', inclusive=true) }}
),

on_wards as (
    select
        stays.*,
        placed.step_time,
        min(placed.glucose_visible_at) over (partition by stays.subject_id, stays.stay) as first_glucose_at
    from placed
    inner join stays on placed.subject_id = stays.subject_id and placed.latest_time = stays.starts_at
    where placed.drawn_at < stays.ends_at
),

steps as (
    select distinct
        subject_id,
        hadm_id,
        stay,
        ends_at,
        step_time
    from on_wards
    where step_time >= first_glucose_at and step_time < ends_at
)

select
    {{ patient_time_id('subject_id', 'step_time') }} as decision_id,
    subject_id,
    hadm_id,
    stay,
    cast(row_number() over by_stay - 1 as int) as step,
    step_time,
    min(step_time) over by_stay as first_step_time,
    -- Stop at the next step, so that no dose answers two. least() skips the final null.
    least({{ add_minutes('step_time', rule('ward_window_minutes')) }}, lead(step_time) over by_stay, ends_at)
        as closes_at
from steps
window by_stay as (partition by subject_id, stay order by step_time)
