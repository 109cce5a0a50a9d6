-- Fills core_measurements.
select
    subject_id,
    feature_code,
    charted_at,
    stored_at,
    value,
    glucose_mg_dl,
    is_preferred_sample,
    source_item,
    left_out_reason,
    bound
from {{ ref('named_results') }}
