-- One row per bedside glucose that a nurse charted, for admissions in which insulin was infused.
with source_rows as (
    {{ read_source(source('eicu', 'nursecharting')) }}
)

select
    {{ as_whole_number('patientunitstayid', required=true) }} as patientunitstayid,
    {{ as_whole_number('nursingchartoffset', required=true) }} as nursingchartoffset,
    {{ try_number(without_bound('nursingchartvalue')) }} as nursingchartvalue,
    {{ bound_of('nursingchartvalue') }} as bound
from source_rows
where {{ is_one_of('nursingchartcelltypevalname', ['Bedside Glucose']) }} and {{ is_of_eicu_insulin_patient() }}
