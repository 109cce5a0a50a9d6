-- At which severely high readings was the infusion off, and not started before the next check?
select
    decisions.decision_id,
    decisions.episode_id,
    decisions.decision_time,
    decisions.glucose_mg_dl,
    decisions.bolus_in_window_units,
    decisions.sojourn_minutes as minutes_to_next_check,
    decisions.next_glucose_mg_dl
from {{ ref('decisions') }} as decisions
inner join {{ ref('safety_occasions') }} as occasions on decisions.decision_id = occasions.decision_id
where occasions.concern like 'leaves insulin off%' and occasions.clinicians_did
order by decisions.glucose_mg_dl desc, decisions.decision_id asc
