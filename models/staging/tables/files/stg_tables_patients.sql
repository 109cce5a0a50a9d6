-- One row per row of patients.
with source_rows as (
    {{ read_source(source('tables', 'patients')) }}
)

select
    {{ as_id('patient_id') }} as patient_id,
    {{ as_text('sex') }} as sex,
    {{ as_time('death_time') }} as death_time,
    {{ as_text('ethnicity') }} as ethnicity,
    {{ as_time('followed_until') }} as followed_until,
    {{ clock_of(['death_time']) }} as clock
from source_rows
