-- Fills core_stays.
select
    visits.subject_id,
    visits.patienthealthsystemstayid as admission_id,
    visits.patientunitstayid as stay_id,
    visits.unittype as care_unit,
    visits.entered_at,
    {{ eicu_time('coalesce(visits.unitdischargeoffset, visits.hospitaldischargeoffset, 0)') }} as left_at,
    visits.hospitalid as site,
    visits.age as age_years
from {{ ref('eicu_visits') }} as visits
