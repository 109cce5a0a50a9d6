-- One row per stay whose insulin is left out.
select
    'patient' as source_table,
    'stay has insulin that is not charted in units' as reason
from {{ ref('eicu_infusions') }}
where is_in_doubt
group by patientunitstayid
