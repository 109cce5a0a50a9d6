-- Fills core_source_tables.
{{ count_source_tables([
    ('patients', 'patients', 'stg_tables_patients'),
    ('stays', 'stays', 'stg_tables_stays'),
    ('measurements', 'measurements', 'stg_tables_measurements'),
    ('infusions', 'infusions', 'stg_tables_infusions'),
    ('doses', 'doses', 'stg_tables_doses'),
    ('diagnoses', 'diagnoses', 'stg_tables_diagnoses'),
]) }}
