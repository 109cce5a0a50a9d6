{{ config(enabled=not is_imported()) }}

-- One row per run of insulin, with why its episode ended and how long the patient was followed after it.
with icu_presence as (
    select
        runs.episode_id,
        bool_or(stays.left_at > runs.ends_at) as is_in_icu_at_end
    from {{ ref('int_insulin_runs') }} as runs
    inner join {{ ref('core_stays') }} as stays
        on runs.subject_id = stays.subject_id and runs.ends_at >= stays.entered_at
    group by runs.episode_id
),

lost as (
    select
        runs.episode_id,
        min(gaps.starts_at) as unknown_from
    from {{ ref('int_insulin_runs') }} as runs
    inner join {{ ref('int_unknown_insulin') }} as gaps
        on runs.subject_id = gaps.subject_id and runs.ends_at >= gaps.starts_at and runs.starts_at < gaps.ends_at
    group by runs.episode_id
),

follow_up as (
    select
        admission_id,
        max(followed_until) as followed_until
    from {{ ref('core_admissions') }}
    group by admission_id
)

select
    runs.episode_id,
    case
        when lost.unknown_from < coalesce(patients.death_time, {{ add_minutes('lost.unknown_from', 1) }})
            then 'rate unknown'
        when patients.death_time <= runs.ends_at then 'death'
        when not icu_presence.is_in_icu_at_end then 'left the ICU'
        else 'off insulin'
    end as end_reason,
    follow_up.followed_until
from {{ ref('int_insulin_runs') }} as runs
left join {{ ref('int_patients') }} as patients on runs.subject_id = patients.subject_id
left join icu_presence on runs.episode_id = icu_presence.episode_id
left join lost on runs.episode_id = lost.episode_id
left join follow_up on runs.admission_id = follow_up.admission_id
