{{ config(materialized='table') }}

-- One row per patient whose age is known, with sex and time of death.
with patients as (
    select
        subject_id,
        coalesce(bool_or(upper(gender) = 'F'), false) as is_female,
        min(anchor_year - anchor_age) as birth_year,
        min(anchor_year_group) as anchor_year_group,
        min(dod) as death_date
    from {{ ref('stg_patients') }}
    where subject_id is not null
    group by subject_id
),

hospital_deaths as (
    -- A second admission can follow death, for organ donation, and has a later time of death.
    select
        subject_id,
        {{ 'min' if rule('use_earliest_death') else 'max' }}(deathtime) as death_time
    from {{ ref('stg_admissions') }}
    group by subject_id
)

select
    patients.subject_id,
    patients.is_female,
    patients.birth_year,
    patients.anchor_year_group,
    -- With only a date, take its last minute, so that no check on that day comes after death.
    coalesce(
        hospital_deaths.death_time, {{ add_minutes('cast(patients.death_date as timestamp)', 24 * 60 - 1) }}
    ) as death_time
from patients
left join hospital_deaths on patients.subject_id = hospital_deaths.subject_id
where {{ is_finite('patients.birth_year') }}
