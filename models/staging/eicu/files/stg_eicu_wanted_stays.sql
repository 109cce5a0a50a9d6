-- One row per stay of a hospital admission in which insulin was infused.
with stays as (
    select
        patientunitstayid,
        patienthealthsystemstayid,
        {{ is_among(
            'patientunitstayid', 'select patientunitstayid from ' ~ ref('stg_eicu_infusions') ~ ' where is_insulin'
        ) }} as has_insulin
    from {{ ref('stg_eicu_patient') }}
)

select
    patientunitstayid,
    has_insulin
from stays
qualify bool_or(has_insulin) over (partition by patienthealthsystemstayid)
