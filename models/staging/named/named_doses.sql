-- Fills core_doses.
select
    subject_id,
    feature_code,
    given_at,
    amount,
    is_subcutaneous,
    left_out_reason
from {{ ref('named_dose_records') }}
