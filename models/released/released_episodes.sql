{{ config(enabled=var('importing', false)) }}

-- Stands for `episodes`. What the files cannot say is null, or 'unknown' where it is text.
with decided as (
    select
        episode_id,
        subject_id,
        split,
        count(*) as decisions,
        min(decision_time) as first_decision_time,
        max(decision_time) as last_decision_time,
        min(age_years) as age_years,
        min_by(is_female, step) as is_female,
        min_by(weight_kg, step) as weight_kg
    from {{ ref('released_decisions') }}
    group by all
),

-- The file has a column only for what occurs, so an episode that it describes and does not flag is without it.
described as (
    select
        facts.episode_id,
        max(facts.value) filter (where facts.name = 'hadm_id') as hadm_id,
        coalesce(min(ethnicities.ethnicity) filter (where facts.value = 1), 'Other / Unknown') as ethnicity,
        bool_or(facts.name = 'elective' and facts.value = 1) as is_elective,
        bool_or(facts.name in ('diabetes_uncomplicated', 'diabetes_complicated') and facts.value = 1) as has_diabetes
    from {{ ref('raw_episode_facts') }} as facts
    left join {{ ref('ethnicities') }} as ethnicities on facts.name = lower(ethnicities.ethnicity)
    group by facts.episode_id
    having bool_or(facts.name in ('elective', 'emergency'))
)

select
    decided.*,
    described.hadm_id,
    cast(null as bigint) as stay_id,
    {% for time in ['starts_at', 'ends_at', 'insulin_starts_at', 'insulin_ends_at'] %}
        cast(null as timestamp) as {{ time }},
    {% endfor %}
    'unknown' as end_reason,
    'unknown' as care_unit,
    'unknown' as anchor_year_group,
    coalesce(described.ethnicity, 'unknown') as ethnicity,
    described.is_elective,
    described.has_diabetes,
    cast(null as boolean) as has_ketoacidosis_or_hyperosmolar_state
from decided
left join described on decided.episode_id = described.episode_id
