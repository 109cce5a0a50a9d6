-- Fills core_admissions.
select
    subject_id,
    stay_id as admission_id,
    start_time as admitted_at,
    end_time as discharged_at,
    cast(null as timestamp) as died_at,
    cast(null as boolean) as ends_in_death,
    cast(null as boolean) as is_elective,
    ethnicity,
    (select count(*) from {{ ref('stg_tables_doses') }}) > 0 as has_medication_chart,
    {{ is_among('stay_id', 'select coded.admission_id from ' ~ ref('tables_diagnoses') ~ ' as coded') }}
        as has_diagnoses,
    followed_until
from {{ ref('tables_visits') }}
