{{ config(materialized='table') }}

-- One row per episode: a run of insulin, widened on both sides, that holds at least one decision.
{% set without_code = 'case when coalesce(admissions.has_diagnoses, true) then false end' %}

with decided as (
    select
        episode_id,
        count(*) as decisions,
        min(decision_time) as first_decision_time,
        max(decision_time) as last_decision_time,
        min(age_years) as age_years,
        min_by(weight_kg, decision_time) as weight_kg
    from {{ ref('int_decision_demographics') }}
    group by episode_id
),

care_units as (
    select
        stay_id,
        min(care_unit) as care_unit,
        min(site) as site
    from {{ ref('core_stays') }}
    group by stay_id
),

admissions as (
    select
        admission_id,
        bool_or(is_elective) as is_elective,
        bool_or(has_diagnoses) as has_diagnoses,
        min(ethnicity) as ethnicity
    from {{ ref('core_admissions') }}
    group by admission_id
),

diagnosed as (
    select
        hadm_id,
        bool_or(condition_name in ('diabetes_uncomplicated', 'diabetes_complicated')) as has_diabetes,
        bool_or(not is_comorbidity) as has_crisis
    from {{ ref('int_diagnosed_conditions') }}
    group by hadm_id
)

select
    runs.episode_id,
    runs.subject_id,
    runs.admission_id as hadm_id,
    runs.stay_id,
    runs.starts_at,
    runs.ends_at,
    runs.insulin_starts_at,
    runs.insulin_ends_at,
    decided.first_decision_time,
    decided.last_decision_time,
    decided.decisions,
    endings.end_reason,
    care_units.care_unit,
    care_units.site,
    patients.anchor_year_group,
    decided.age_years,
    patients.is_female,
    decided.weight_kg,
    coalesce(admissions.ethnicity, 'Other / Unknown') as ethnicity,
    case when admissions.admission_id is null then false else admissions.is_elective end as is_elective,
    coalesce(diagnosed.has_diabetes, {{ without_code }}) as has_diabetes,
    coalesce(diagnosed.has_crisis, {{ without_code }})
        as has_ketoacidosis_or_hyperosmolar_state
from {{ ref('int_insulin_runs') }} as runs
inner join decided on runs.episode_id = decided.episode_id
inner join {{ ref('int_patients') }} as patients on runs.subject_id = patients.subject_id
inner join {{ ref('int_episode_endings') }} as endings on runs.episode_id = endings.episode_id
left join care_units on runs.stay_id = care_units.stay_id
left join admissions on runs.admission_id = admissions.admission_id
left join diagnosed on runs.admission_id = diagnosed.hadm_id
