-- One row per record of insulin or another wanted drug. A rate can be a text such as ERROR.
with source_rows as (
    {{ read_source(source('eicu', 'infusiondrug')) }}
)

select
    {{ as_whole_number('patientunitstayid', required=true) }} as patientunitstayid,
    {{ as_whole_number('infusionoffset', required=true) }} as infusionoffset,
    {{ as_text('drugname') }} as drugname,
    {{ try_number('drugrate') }} as drugrate,
    {{ is_eicu_insulin('drugname') }} as is_insulin,
    regexp_extract(lower(drugname), '[a-z]+', 0) as first_word
from source_rows
where
    {{ is_eicu_insulin('drugname') }}
    or {{ is_among("regexp_extract(lower(drugname), '[a-z]+', 0)", 'select first_word from ' ~ ref('eicu_drugs')) }}
