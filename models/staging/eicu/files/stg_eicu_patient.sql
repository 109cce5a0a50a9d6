-- One row per stay in a unit.
with source_rows as (
    {{ read_source(source('eicu', 'patient')) }}
)

select
    {{ as_whole_number('patientunitstayid', required=true) }} as patientunitstayid,
    {{ as_whole_number('patienthealthsystemstayid', required=true) }} as patienthealthsystemstayid,
    {{ as_id('uniquepid') }} as uniquepid,
    {{ as_text('gender') }} as gender,
    {{ as_age('age') }} as age,
    {{ as_text('ethnicity') }} as ethnicity,
    {{ as_id('hospitalid', required=false) }} as hospitalid,
    {{ as_text('unittype') }} as unittype,
    {{ as_number('admissionweight') }} as admissionweight,
    {{ as_whole_number('hospitaladmitoffset') }} as hospitaladmitoffset,
    {{ as_whole_number('hospitaldischargeoffset') }} as hospitaldischargeoffset,
    {{ as_text('hospitaldischargestatus') }} as hospitaldischargestatus,
    {{ as_whole_number('hospitaldischargeyear') }} as hospitaldischargeyear,
    {{ as_whole_number('unitdischargeoffset') }} as unitdischargeoffset,
    {{ as_text('unitdischargestatus') }} as unitdischargestatus
from source_rows
