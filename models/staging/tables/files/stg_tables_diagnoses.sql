-- One row per diagnosis of a patient who had an insulin infusion.
with source_rows as (
    {{ read_source(source('tables', 'diagnoses')) }}
)

select
    {{ as_id('patient_id') }} as patient_id,
    {{ as_id('stay_id') }} as stay_id,
    {{ without_dots(as_text('icd_code')) }} as icd_code,
    {{ try_bigint("regexp_extract(icd_version, '[0-9]+', 0)") }} as icd_version
from source_rows
where {{ is_of_tables_insulin_patient() }}
