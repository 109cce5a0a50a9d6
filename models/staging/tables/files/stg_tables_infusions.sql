-- One row per row of infusions. Times keep their seconds, which put the records of one minute in order.
with source_rows as (
    {{ read_source(source('tables', 'infusions')) }}
)

select
    {{ as_id('patient_id') }} as patient_id,
    {{ value_or_stop(try_time('time'), why_no_time('time', required=true)) }} as charted_at,
    {{ as_text('name') }} as name,
    case
        when {{ is_one_of('rate', ['stop', 'stopped', 'off', 'held', 'paused']) }} then 0
        else {{ as_number('rate') }}
    end as rate,
    {{ as_text('unit') }} as unit,
    {{ value_or_stop(try_time('end_time'), why_no_time('end_time')) }} as end_time,
    {{ clock_of(['time', 'end_time']) }} as clock
from source_rows
