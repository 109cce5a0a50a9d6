{{ config(enabled=not is_imported()) }}

-- One row per episode of the study, with its split.
select
    episodes.episode_id,
    episodes.subject_id,
    episodes.hadm_id,
    episodes.stay_id,
    splits.split,
    episodes.starts_at,
    episodes.ends_at,
    episodes.insulin_starts_at,
    episodes.insulin_ends_at,
    episodes.first_decision_time,
    episodes.last_decision_time,
    episodes.decisions,
    episodes.end_reason,
    episodes.care_unit,
    episodes.site,
    episodes.anchor_year_group,
    episodes.age_years,
    episodes.is_female,
    episodes.weight_kg,
    episodes.ethnicity,
    episodes.is_elective,
    episodes.has_diabetes,
    episodes.has_ketoacidosis_or_hyperosmolar_state
from {{ ref('int_episodes') }} as episodes
inner join {{ ref('int_study_episodes') }} as study on episodes.episode_id = study.episode_id
inner join {{ ref('int_splits') }} as splits on episodes.subject_id = splits.subject_id
