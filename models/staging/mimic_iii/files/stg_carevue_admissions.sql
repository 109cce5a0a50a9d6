-- One row per hospital admission.
with source_rows as (
    {{ read_source(source('carevue', 'admissions')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_whole_number('hadm_id', required=true) }} as hadm_id,
    {{ as_time('admittime') }} as admittime,
    {{ as_time('dischtime') }} as dischtime,
    {{ as_time('deathtime') }} as deathtime,
    {{ as_text('admission_type') }} as admission_type,
    {{ as_text('ethnicity') }} as ethnicity,
    {{ as_whole_number('hospital_expire_flag') }} = 1 as hospital_expire_flag
from source_rows
