{{ config(materialized='table') }}

-- One row per stay in a unit, on a calendar that is made up, since eICU has no dates.
-- A patient's admissions cannot be put in order. They are set years apart, with a fatal one last, so that none is the
-- history of another. Each is placed so that its first stay with insulin begins at noon.
-- noqa: disable=AM04
{% set minutes_apart = 1096 * 24 * 60 %}

with stays as (
    select
        stays.*,
        coalesce(wanted.has_insulin, false) as has_insulin,
        coalesce(-stays.hospitaladmitoffset, 0) as minutes_in_hospital,
        {{ is_one_of('stays.hospitaldischargestatus', ['Expired']) }} as is_fatal
    from {{ ref('stg_eicu_patient') }} as stays
    left join {{ ref('stg_eicu_wanted_stays') }} as wanted on stays.patientunitstayid = wanted.patientunitstayid
),

admissions as (
    select
        uniquepid as source_id,
        patienthealthsystemstayid,
        coalesce(min(minutes_in_hospital) filter (where has_insulin), min(minutes_in_hospital)) as minutes_to_noon,
        row_number() over (
            partition by uniquepid order by bool_or(is_fatal), min(age) nulls last, patienthealthsystemstayid
        ) - 1 as earlier_admissions
    from stays
    group by uniquepid, patienthealthsystemstayid
),

numbers as (
    {{ numbered_patients('admissions') }}
)

select
    stays.*,
    numbers.subject_id,
    {{ add_minutes(
        "timestamp '2100-07-01 12:00:00'",
        'admissions.earlier_admissions * %s + stays.minutes_in_hospital - admissions.minutes_to_noon' % minutes_apart,
    ) }} as entered_at
from stays
inner join admissions
    on stays.uniquepid = admissions.source_id and stays.patienthealthsystemstayid = admissions.patienthealthsystemstayid
inner join numbers on stays.uniquepid = numbers.source_id
