-- One row per diagnosis of a patient who was given insulin.
with source_rows as (
    {{ read_source(source('carevue', 'diagnoses_icd')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_whole_number('hadm_id', required=true) }} as hadm_id,
    {{ without_dots(as_text('icd9_code')) }} as icd9_code
from source_rows
where {{ may_be_carevue_insulin_patient() }}
