{{ config(materialized='table') }}

-- One row per ICU stay, which also stands for its hospital admission. A stay's id need only differ within its patient.
with stays as (
    select
        patient_id,
        stay_id,
        min(start_time) as start_time,
        max(end_time) as end_time,
        min(age_years) as age_years,
        min(weight_kg) as weight_kg,
        min(care_unit) as care_unit,
        min(site) as site
    from {{ ref('stg_tables_stays') }}
    group by patient_id, stay_id
)

select
    people.subject_id,
    {{ hashed("concat(stays.patient_id, chr(9), stays.stay_id)", 15) }} as stay_id,
    stays.patient_id as source_patient_id,
    stays.stay_id as source_stay_id,
    stays.start_time,
    stays.end_time,
    stays.weight_kg,
    stays.care_unit,
    stays.site,
    -- Where each stay's dates were shifted apart, one year of birth does not fit them all.
    case when abs(year(stays.start_time) - stays.age_years - people.birth_year) > 1 then stays.age_years end
        as age_years,
    people.ethnicity,
    people.followed_until
from stays
inner join {{ ref('tables_people') }} as people on stays.patient_id = people.source_id
