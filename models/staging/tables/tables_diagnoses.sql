-- Fills core_diagnoses.
select
    visits.subject_id,
    visits.stay_id as admission_id,
    diagnoses.icd_version,
    diagnoses.icd_code
from {{ ref('stg_tables_diagnoses') }} as diagnoses
inner join {{ ref('tables_visits') }} as visits
    on diagnoses.patient_id = visits.source_patient_id and diagnoses.stay_id = visits.source_stay_id
