-- One row per hospital admission of a patient who was given insulin.
with source_rows as (
    {{ read_source(source('mimic', 'admissions')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_whole_number('hadm_id', required=true) }} as hadm_id,
    {{ as_time('admittime', required=true) }} as admittime,
    {{ as_time('dischtime') }} as dischtime,
    {{ as_time('deathtime') }} as deathtime,
    {{ as_text('admission_type') }} as admission_type,
    {{ as_text('race') }} as race
from source_rows
where {{ may_be_insulin_patient() }}
