-- Fills core_weights.
select
    subject_id,
    patientunitstayid as stay_id,
    entered_at as weighed_at,
    admissionweight as weight_kg
from {{ ref('eicu_visits') }}
where admissionweight is not null
