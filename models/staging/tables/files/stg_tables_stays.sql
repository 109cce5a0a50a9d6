-- One row per row of stays.
with source_rows as (
    {{ read_source(source('tables', 'stays')) }}
)

select
    {{ as_id('patient_id') }} as patient_id,
    {{ as_id('stay_id') }} as stay_id,
    {{ as_time('start_time', required=true) }} as start_time,
    {{ as_time('end_time') }} as end_time,
    {{ as_age('age_years') }} as age_years,
    {{ as_number('weight_kg') }} as weight_kg,
    {{ as_text('care_unit') }} as care_unit,
    {{ as_id('site', required=false) }} as site,
    {{ clock_of(['start_time', 'end_time']) }} as clock
from source_rows
