-- Fills core_admissions. Nothing is known after discharge from hospital.
{% set in_unit = eicu_time('visits.unitdischargeoffset') %}
{% set in_hospital = eicu_time('visits.hospitaldischargeoffset') %}

with admissions as (
    select
        visits.subject_id,
        visits.patienthealthsystemstayid as admission_id,
        min({{ eicu_time('least(-visits.minutes_in_hospital, 0)') }}) as admitted_at,
        max({{ in_hospital }}) as discharged_at,
        max({{ in_unit }}) as left_unit_at,
        max({{ in_unit }}) filter (where {{ is_one_of('visits.unitdischargestatus', ['Expired']) }}) as died_in_unit_at,
        case when count(visits.hospitaldischargestatus) > 0 then bool_or(visits.is_fatal) end as ends_in_death,
        min({{ ethnicity_of('visits.ethnicity') }}) as ethnicity,
        max(visits.entered_at) as last_entered_at
    from {{ ref('eicu_visits') }} as visits
    group by visits.subject_id, visits.patienthealthsystemstayid
)

select
    subject_id,
    admission_id,
    admitted_at,
    discharged_at,
    case when coalesce(ends_in_death, true) then died_in_unit_at end as died_at,
    ends_in_death,
    cast(null as boolean) as is_elective,
    ethnicity,
    false as has_medication_chart,
    {{ is_among('admission_id', 'select coded.admission_id from ' ~ ref('eicu_diagnoses') ~ ' as coded') }}
        as has_diagnoses,
    -- With no status at discharge, the patient is known to be alive only until leaving the unit.
    case
        when not coalesce(ends_in_death, died_in_unit_at is not null)
            then coalesce(case when not ends_in_death then discharged_at end, left_unit_at, last_entered_at)
    end as followed_until
from admissions
