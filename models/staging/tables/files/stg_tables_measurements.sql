-- One row per result of a patient who had an insulin infusion.
with source_rows as (
    {{ read_source(source('tables', 'measurements')) }}
),

wanted as (
    select
        patient_id,
        time,  -- noqa: RF04
        name,
        {{ without_bound('value') }} as value,
        {{ bound_of('value') }} as bound,
        unit,
        known_at,
        decimal_mark,
        source_file
    from source_rows
    where {{ is_of_tables_insulin_patient() }}
)

select
    {{ as_id('patient_id') }} as patient_id,
    {{ as_time('time', required=true) }} as charted_at,
    {{ as_text('name') }} as name,
    {{ try_number('value') }} as value,
    {{ why_no_number('value') }} as value_fault,
    bound,
    {{ as_text('unit') }} as unit,
    {{ as_time('known_at') }} as known_at,
    {{ clock_of(['time', 'known_at']) }} as clock
from wanted
