-- Fills core_diagnoses.
select
    subject_id,
    hadm_id as admission_id,
    cast(9 as bigint) as icd_version,
    icd9_code as icd_code
from {{ ref('stg_carevue_diagnoses') }}
