-- Fills core_source_tables. The readings of nurseCharting are counted with those of lab.
{{ count_source_tables([
    ('patient', 'patients', 'stg_eicu_patient'),
    ('lab', 'measurements', 'eicu_results'),
    ('infusiondrug', 'infusions', 'eicu_infusions'),
    ('diagnosis', 'diagnoses', 'stg_eicu_problems'),
]) }}
