-- Fills core_admissions. Deaths after discharge are on record, from the Social Security file.
select
    admissions.subject_id,
    admissions.hadm_id as admission_id,
    admissions.admittime as admitted_at,
    admissions.dischtime as discharged_at,
    admissions.deathtime as died_at,
    admissions.hospital_expire_flag as ends_in_death,
    {{ is_one_of('admissions.admission_type', ['ELECTIVE']) }} as is_elective,
    ethnicities.ethnicity,
    false as has_medication_chart,
    true as has_diagnoses,
    cast(null as timestamp) as followed_until
from {{ ref('stg_carevue_admissions') }} as admissions
left join {{ ref('ethnicities') }} as ethnicities on upper(admissions.ethnicity) like ethnicities.race_prefix || '%'
