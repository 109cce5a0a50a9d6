-- One row per wanted result, for admissions in which insulin was infused.
with source_rows as (
    {{ read_source(source('eicu', 'lab')) }}
)

select
    {{ as_whole_number('patientunitstayid', required=true) }} as patientunitstayid,
    {{ as_whole_number('labresultoffset', required=true) }} as labresultoffset,
    lower({{ as_text('labname') }}) as labname,
    coalesce({{ as_number('labresult') }}, {{ try_number(without_bound('labresulttext')) }}) as labresult,
    {{ bound_of('labresulttext') }} as bound,
    {{ as_text('labmeasurenamesystem') }} as labmeasurenamesystem,
    {{ as_whole_number('labresultrevisedoffset') }} as labresultrevisedoffset
from source_rows
where
    {{ is_among('lower(trim(labname))', 'select labs.labname from ' ~ ref('eicu_labs') ~ ' as labs') }}
    and {{ is_of_eicu_insulin_patient() }}
