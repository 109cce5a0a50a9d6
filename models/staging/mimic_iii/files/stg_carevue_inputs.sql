-- One row per record of a wanted drug.
with source_rows as (
    {{ read_source(source('carevue', 'inputevents_cv')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_whole_number('icustay_id') }} as icustay_id,
    {{ as_time('charttime', required=true) }} as charttime,
    {{ as_whole_number('itemid', required=true) }} as itemid,
    {{ as_number('rate') }} as rate,
    {{ as_text('rateuom') }} as rateuom,
    {{ as_text('stopped') }} as stopped
from source_rows
where {{ may_be_among('itemid', 'select items.itemid from ' ~ ref('carevue_items') ~ ' as items') }}
