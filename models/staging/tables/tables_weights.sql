-- Fills core_weights.
select
    subject_id,
    stay_id,
    start_time as weighed_at,
    weight_kg
from {{ ref('tables_visits') }}
where weight_kg is not null
