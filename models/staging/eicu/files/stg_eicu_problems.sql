-- One row per problem, for admissions in which insulin was infused.
with source_rows as (
    {{ read_source(source('eicu', 'diagnosis')) }}
)

select
    {{ as_whole_number('patientunitstayid', required=true) }} as patientunitstayid,
    {{ as_text('icd9code') }} as icd9code
from source_rows
where {{ is_of_eicu_insulin_patient() }}
