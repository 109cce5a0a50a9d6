{{ config(materialized='table') }}

-- One row per decision, before the episode filter, with the patient's age, sex and weight at that time.
with stated_ages as (
    select
        runs.episode_id,
        min(stays.age_years) as age_years
    from {{ ref('int_insulin_runs') }} as runs
    inner join {{ ref('core_stays') }} as stays on runs.stay_id = stays.stay_id
    group by runs.episode_id
)

select
    labels.decision_id,
    labels.episode_id,
    labels.decision_time,
    cast(coalesce(stated_ages.age_years, year(labels.decision_time) - patients.birth_year) as int) as age_years,
    patients.is_female,
    coalesce(
        weights.weight_kg,
        case
            when patients.is_female then {{ rule('default_female_weight_kg') }}
            when not patients.is_female then {{ rule('default_male_weight_kg') }}
            else ({{ rule('default_female_weight_kg') }} + {{ rule('default_male_weight_kg') }}) / 2
        end
    ) as weight_kg,
    weights.weight_kg is null as is_weight_assumed
from {{ ref('int_action_labels') }} as labels
inner join {{ ref('int_patients') }} as patients on labels.subject_id = patients.subject_id
left join {{ ref('int_decision_weights') }} as weights on labels.decision_id = weights.decision_id
left join stated_ages on labels.episode_id = stated_ages.episode_id
where labels.no_decision_reason is null
