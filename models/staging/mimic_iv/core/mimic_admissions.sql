-- Fills core_admissions.
{% set is_elective = is_one_of('admissions.admission_type', ['ELECTIVE', 'SURGICAL SAME DAY ADMISSION']) %}

with charts as (
    select distinct
        subject_id,
        hadm_id
    from {{ ref('stg_emar') }}
),

-- If emar has no hadm_id at all, a patient's chart counts for each admission.
charted as (
    select distinct admissions.hadm_id
    from {{ ref('stg_admissions') }} as admissions
    inner join charts on admissions.subject_id = charts.subject_id
    where admissions.hadm_id = charts.hadm_id or (select count(placed.hadm_id) from charts as placed) = 0
)

select
    admissions.subject_id,
    admissions.hadm_id as admission_id,
    admissions.admittime as admitted_at,
    admissions.dischtime as discharged_at,
    admissions.deathtime as died_at,
    admissions.hospital_expire_flag as ends_in_death,
    {{ is_elective }} as is_elective,
    ethnicities.ethnicity,
    charted.hadm_id is not null as has_medication_chart,
    true as has_diagnoses,
    cast(null as timestamp) as followed_until
from {{ ref('stg_admissions') }} as admissions
left join {{ ref('ethnicities') }} as ethnicities on upper(admissions.race) like ethnicities.race_prefix || '%'
left join charted on admissions.hadm_id = charted.hadm_id
