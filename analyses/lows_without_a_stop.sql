-- Which hypoglycaemic readings found insulin running, and were not answered by a stop in their window?
select
    decisions.decision_id,
    decisions.episode_id,
    decisions.decision_time,
    decisions.glucose_mg_dl,
    decisions.old_rate,
    decisions.new_rate,
    decisions.action,
    -- A stop can come too late for the label and still be a response.
    not occasions.clinicians_did as stopped_before_next_check,
    decisions.sojourn_minutes as minutes_to_next_check,
    decisions.next_glucose_mg_dl
from {{ ref('decisions') }} as decisions
inner join {{ ref('safety_occasions') }} as occasions on decisions.decision_id = occasions.decision_id
where occasions.concern like 'fails to stop%' and decisions.action != 'stop'
order by decisions.glucose_mg_dl, decisions.decision_id
