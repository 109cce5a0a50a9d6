-- One row per record of earlier diabetes, for admissions in which insulin was infused.
with source_rows as (
    {{ read_source(source('eicu', 'pasthistory')) }}
)

select {{ as_whole_number('patientunitstayid', required=true) }} as patientunitstayid
from source_rows
where lower(pasthistorypath) like '%dependent diabetes/%' and {{ is_of_eicu_insulin_patient() }}
