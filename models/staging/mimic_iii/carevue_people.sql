-- One row per patient.
with births as (
    select
        subject_id,
        min(year(intime) - age_years) as birth_year
    from {{ ref('carevue_visits') }}
    group by subject_id
)

select
    patients.subject_id,
    cast(patients.subject_id as string) as source_id,
    patients.gender as sex,
    {{ as_sex('patients.gender') }} as is_female,
    coalesce(births.birth_year, year(patients.dob)) as birth_year,
    cast(null as string) as year_group,
    {{ add_minutes("date_trunc('day', patients.dod)", 24 * 60 - 1) }} as dead_by
from {{ ref('stg_carevue_patients') }} as patients
left join births on patients.subject_id = births.subject_id
