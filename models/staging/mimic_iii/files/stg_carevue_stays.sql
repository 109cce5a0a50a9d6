-- One row per ICU stay.
with source_rows as (
    {{ read_source(source('carevue', 'icustays')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_whole_number('hadm_id', required=true) }} as hadm_id,
    {{ as_whole_number('icustay_id', required=true) }} as icustay_id,
    {{ as_text('dbsource') }} as dbsource,
    {{ as_text('first_careunit') }} as first_careunit,
    {{ as_time('intime', required=true) }} as intime,
    {{ as_time('outtime') }} as outtime
from source_rows
