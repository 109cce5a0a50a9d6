-- A very high rate is usually a bolus charted as an infusion, or insulin given as the antidote to an overdose.
select
    decision_id,
    old_rate,
    new_rate
from {{ ref('decisions') }}
where greatest(old_rate, new_rate) > {{ rule('max_plausible_insulin_rate') }}
