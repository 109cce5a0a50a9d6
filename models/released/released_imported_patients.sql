{{ config(enabled=var('importing', false)) }}

-- Stands for `int_patients`, from which the project's own model makes `cohort`.
select
    subject_id,
    min_by(is_female, decision_time) as is_female,
    'unknown' as anchor_year_group,
    cast(null as timestamp) as death_time
from {{ ref('released_decisions') }}
group by subject_id
