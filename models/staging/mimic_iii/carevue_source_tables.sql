-- Fills core_source_tables.
{{ count_source_tables([
    ('patients', 'patients', 'stg_carevue_patients'),
    ('admissions', 'admissions', 'stg_carevue_admissions'),
    ('icustays', 'stays', 'stg_carevue_stays'),
    ('chartevents', 'measurements', 'stg_carevue_chart'),
    ('inputevents_cv', 'infusions', 'carevue_inputs'),
    ('diagnoses_icd', 'diagnoses', 'stg_carevue_diagnoses'),
]) }}
