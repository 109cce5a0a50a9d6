-- Which 50 infusions were left running longest before the next decision?
select
    decision_id,
    episode_id,
    decision_time,
    glucose_mg_dl,
    new_rate,
    round(sojourn_minutes / 60.0, 1) as hours_to_next_decision,
    next_glucose_mg_dl
from {{ ref('decisions') }}
-- Where the rate changed in the gap, it may have been stopped.
where new_rate >= {{ rule('stop_below_rate') }} and sojourn_minutes is not null and not unlabelled_change
order by sojourn_minutes desc, decision_id asc
limit 50
