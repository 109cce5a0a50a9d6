-- One row per input of a patient who was given insulin. Unwanted items stay, because any input gives a weight.
with source_rows as (
    {{ read_source(source('mimic', 'inputevents')) }}
),

insulin_patients as (
    select distinct {{ as_whole_number('subject_id', required=true) }} as subject_id
    from source_rows
    where {{ as_whole_number('itemid', required=true) }} = {{ var('insulin_itemid') }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_whole_number('hadm_id') }} as hadm_id,
    {{ as_whole_number('stay_id') }} as stay_id,
    {{ as_time('starttime', required=true) }} as starttime,
    {{ as_time('endtime', required=true) }} as endtime,
    {{ as_whole_number('itemid', required=true) }} as itemid,
    {{ as_number('amount') }} as amount,
    {{ as_text('amountuom') }} as amountuom,
    {{ as_whole_number('orderid') }} as orderid,
    {{ as_whole_number('linkorderid') }} as linkorderid,
    {{ as_text('ordercategoryname') }} as ordercategoryname,
    {{ as_text('ordercategorydescription') }} as ordercategorydescription,
    {{ as_text('statusdescription') }} as statusdescription,
    {{ as_number('patientweight') }} as patientweight,
    {{ may_be_wanted_item() }} as is_wanted_item
from source_rows
where {{ may_be_among('subject_id', 'select insulin_patients.subject_id from insulin_patients') }}
