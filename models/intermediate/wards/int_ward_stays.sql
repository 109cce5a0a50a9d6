{{ config(enabled=var('wards'), materialized='table') }}

-- One row per unbroken stretch of an admission on wards. A patient's stays never overlap.
with transfers as (
    select *
    from {{ ref('stg_transfers') }}
    where intime < outtime
    qualify row_number() over (
        partition by subject_id, intime order by outtime desc, careunit asc nulls last, hadm_id asc nulls last
    ) = 1
),

other_units as (
    select distinct transfers.careunit
    from transfers
    inner join {{ ref('non_ward_units') }} as units on lower(transfers.careunit) like units.unit_pattern
),

located as (
    select
        subject_id,
        hadm_id,
        careunit,
        intime,
        -- Where two rows overlap, the later says where the patient was. least() skips the final null.
        least(outtime, lead(intime) over (partition by subject_id order by intime)) as outtime
    from transfers
),

on_wards as (
    select
        *,
        coalesce(lag(outtime) over by_patient = intime and lag(hadm_id) over by_patient = hadm_id, false)
            as continues_stay
    from located
    where
        hadm_id is not null
        and careunit is not null
        and careunit not in (select other_units.careunit from other_units)
    window by_patient as (partition by subject_id order by intime)
),

joined as (
    select
        *,
        max(case when not continues_stay then intime end) over (
            partition by subject_id order by intime rows between unbounded preceding and current row
        ) as starts_at
    from on_wards
)

select
    {{ patient_time_id('subject_id', 'starts_at') }} as stay,
    subject_id,
    hadm_id,
    starts_at,
    max(outtime) as ends_at
from joined
{% if rule('ward_needs_emar') %}
    -- Where drugs were charted on paper, every action would seem to be `none`.
    where
        exists (
            select 1 from {{ ref('stg_ward_emar') }} as emar
            where emar.subject_id = joined.subject_id and emar.hadm_id = joined.hadm_id
        )
{% endif %}
group by subject_id, hadm_id, starts_at
