{{ config(materialized='table') }}

-- One row per run of insulin infusion, with the period around it whose checks belong to its episode.
-- No step may cross time in which the rate is unknown, so a period is cut in two wherever such time ends.
{% set padding_minutes = (rule('episode_padding_hours') * 60) | int %}

with infusions as (
    select
        *,
        max(ends_at) over (
            partition by subject_id order by starts_at, ends_at, stay_id nulls last, admission_id nulls last
            rows between unbounded preceding and 1 preceding
        ) as previous_end,
        max(ends_at) over (partition by subject_id) as last_end
    from {{ ref('int_insulin_infusions') }}
),

run_starts as (
    select
        subject_id,
        admission_id,
        stay_id,
        starts_at as insulin_starts_at,
        previous_end,
        last_end,
        {{ minutes_between('previous_end', 'starts_at') }} as minutes_off_before
    from infusions
    where
        previous_end is null
        or {{ minutes_between('previous_end', 'starts_at') }} > {{ rule('episode_gap_hours') }} * 60
),

runs as (
    select
        *,
        coalesce(lead(previous_end) over by_patient, last_end) as insulin_ends_at,
        lead(minutes_off_before) over by_patient as minutes_off_after
    from run_starts
    window by_patient as (partition by subject_id order by insulin_starts_at)
),

-- Padding of more than half the gap would put a check in two episodes, so it stops midway. least() skips a null.
padded as (
    select
        *,
        cast(least({{ padding_minutes }}, floor((minutes_off_before - 1) / 2)) as int) as minutes_before,
        cast(least({{ padding_minutes }}, floor(minutes_off_after / 2)) as int) as minutes_after
    from runs
),

periods as (
    select
        subject_id,
        admission_id,
        stay_id,
        insulin_starts_at,
        insulin_ends_at,
        {{ add_minutes('insulin_starts_at', '-minutes_before') }} as starts_at,
        {{ add_minutes('insulin_ends_at', 'minutes_after') }} as ends_at,
        previous_end is null as is_first_run
    from padded
),

parts as (
    select
        *,
        starts_at as part_starts_at
    from periods
    union all
    select
        periods.*,
        gaps.ends_at as part_starts_at
    from periods
    inner join {{ ref('int_unknown_insulin') }} as gaps
        on periods.subject_id = gaps.subject_id and periods.starts_at < gaps.ends_at and periods.ends_at >= gaps.ends_at
),

ended as (
    select
        *,
        coalesce({{ add_minutes('lead(part_starts_at) over by_period', -1) }}, ends_at) as part_ends_at
    from parts
    window by_period as (partition by subject_id, starts_at order by part_starts_at)
)

select
    {{ patient_time_id(
        'subject_id',
        'case when insulin_starts_at between part_starts_at and part_ends_at then insulin_starts_at else part_starts_at end'
    ) }} as episode_id,
    subject_id,
    admission_id,
    stay_id,
    insulin_starts_at,
    insulin_ends_at,
    part_starts_at as starts_at,
    part_ends_at as ends_at,
    is_first_run
from ended
