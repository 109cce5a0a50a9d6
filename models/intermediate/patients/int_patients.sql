{{ config(materialized='table', enabled=not is_imported()) }}

-- One row per patient whose age is known, with sex and time of death.
with deaths as (
    select * from {{ ref('int_death_records') }}
    where not is_contradicted
    -- A second admission can follow death, for organ donation, and has a later time of death.
    qualify row_number() over (
        partition by subject_id
        order by precedence asc, death_time {{ 'asc' if rule('use_earliest_death') else 'desc' }}
    ) = 1
)

select
    patients.subject_id,
    patients.source_id,
    patients.is_female,
    patients.birth_year,
    patients.year_group as anchor_year_group,
    deaths.death_time,
    deaths.kind as death_record
from {{ ref('core_patients') }} as patients
left join deaths on patients.subject_id = deaths.subject_id
where patients.birth_year is not null
