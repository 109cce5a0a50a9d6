-- Fills core_stays.
select
    visits.subject_id,
    visits.hadm_id as admission_id,
    visits.icustay_id as stay_id,
    visits.first_careunit as care_unit,
    visits.intime as entered_at,
    coalesce(visits.outtime, admissions.dischtime, visits.intime) as left_at,
    cast(null as string) as site,
    visits.age_years
from {{ ref('carevue_visits') }} as visits
left join {{ ref('stg_carevue_admissions') }} as admissions on visits.hadm_id = admissions.hadm_id
where visits.left_out_reason is null
