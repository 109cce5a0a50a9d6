-- Fills core_stays. A blank time is filled in from the records around it.
with inputs as (
    select
        stay_id,
        min(starttime) as first_input_at,
        max(coalesce(endtime, starttime)) as last_input_at
    from {{ ref('stg_input_events') }}
    group by stay_id
),

admissions as (
    select
        hadm_id,
        min(admittime) as admittime,
        max(dischtime) as dischtime
    from {{ ref('stg_admissions') }}
    group by hadm_id
),

begun as (
    select
        stays.*,
        coalesce(stays.intime, inputs.first_input_at, admissions.admittime) as entered_at,
        admissions.dischtime,
        inputs.last_input_at
    from {{ ref('stg_icu_stays') }} as stays
    left join inputs on stays.stay_id = inputs.stay_id
    left join admissions on stays.hadm_id = admissions.hadm_id
)

select
    subject_id,
    hadm_id as admission_id,
    stay_id,
    first_careunit as care_unit,
    entered_at,
    -- least() skips a null.
    coalesce(
        outtime,
        least(dischtime, lead(entered_at) over (partition by subject_id order by entered_at nulls last, stay_id)),
        last_input_at,
        entered_at
    ) as left_at,
    cast(null as string) as site,
    cast(null as bigint) as age_years
from begun
