-- What was done at the last check before glucose fell into hypoglycaemia?
select
    decision_id,
    episode_id,
    glucose_mg_dl,
    old_rate,
    new_rate,
    action,
    bolus_in_window_units,
    unlabelled_change,
    sojourn_minutes as minutes_to_next_check,
    next_glucose_mg_dl
from {{ ref('decisions') }}
where glucose_mg_dl >= {{ rule('hypoglycaemia_mg_dl') }} and next_glucose_mg_dl < {{ rule('hypoglycaemia_mg_dl') }}
order by next_glucose_mg_dl, decision_id
