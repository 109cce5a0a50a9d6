{{ config(materialized='table') }}

-- One row per patient. The year of birth is worked out from the first stay that has an age.
-- depends_on: {{ ref('stg_tables_checks') }}
with patients as (
    select
        patient_id as source_id,
        min(sex) as sex,
        {{ agreed_sex('sex') }} as is_female,
        min({{ ethnicity_of('ethnicity') }}) as ethnicity,
        -- Some systems write 9999-12-31 for the living.
        min(death_time) filter (where year(death_time) < 9000) as death_time,
        max(followed_until) as followed_until
    from {{ ref('stg_tables_patients') }}
    group by patient_id
),

numbers as (
    {{ numbered_patients('patients') }}
),

stays as (
    select
        patient_id,
        min_by(year(start_time) - age_years, start_time) filter (where age_years is not null) as birth_year,
        year(min(start_time)) as first_year,
        max(coalesce(end_time, start_time)) as last_seen_at
    from {{ ref('stg_tables_stays') }}
    group by patient_id
)

select
    numbers.subject_id,
    patients.source_id,
    patients.sex,
    patients.is_female,
    patients.ethnicity,
    stays.birth_year,
    cast(stays.first_year as string) as year_group,
    -- Midnight stands for a date alone. Its last minute keeps that day's checks from coming after death.
    {{ add_minutes(
        'patients.death_time',
        'case when hour(patients.death_time) + minute(patients.death_time) = 0 then 1439 else 0 end'
    ) }} as dead_by,
    -- greatest() skips a null.
    case when patients.death_time is null then greatest(patients.followed_until, stays.last_seen_at) end
        as followed_until
from patients
inner join numbers on patients.source_id = numbers.source_id
left join stays on patients.source_id = stays.patient_id
