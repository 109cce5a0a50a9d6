-- Fills core_patients.
select
    subject_id,
    is_female,
    birth_year,
    year_group,
    dead_by,
    source_id
from {{ ref(source_prefix() ~ '_people') }}
