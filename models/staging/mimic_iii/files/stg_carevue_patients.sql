-- One row per patient.
with source_rows as (
    {{ read_source(source('carevue', 'patients')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_text('gender') }} as gender,
    {{ as_time('dob') }} as dob,
    {{ as_time('dod') }} as dod
from source_rows
