-- One row per dose of a patient who had an insulin infusion.
with source_rows as (
    {{ read_source(source('tables', 'doses')) }}
)

select
    {{ as_id('patient_id') }} as patient_id,
    {{ as_time('time', required=true) }} as given_at,
    {{ as_text('name') }} as name,
    {{ as_number('amount') }} as amount,
    {{ as_text('unit') }} as unit,
    {{ as_text('route') }} as route,
    {{ clock_of(['time']) }} as clock
from source_rows
where {{ is_of_tables_insulin_patient() }}
