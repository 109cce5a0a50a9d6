-- Policies may choose only possible actions, so what clinicians did must always be among them.
select decisions.decision_id
from {{ ref('decisions') }} as decisions
left join {{ ref('actions') }} as actions
    on decisions.action_id = actions.action_id and decisions.action = actions.action
where actions.action_id is null or decisions.old_rate < actions.min_old_rate
