-- Which checks in an episode did a rule keep from being decisions, and why?
select
    decision_id,
    episode_id,
    decision_time,
    glucose_mg_dl,
    old_rate,
    new_rate,
    no_decision_reason
from {{ ref('int_action_labels') }}
where no_decision_reason is not null
order by no_decision_reason, decision_id
