-- A check that fell between two classes of action would otherwise vanish without being counted.
select windows.decision_id
from {{ ref('decision_windows') }} as windows
left join {{ ref('int_action_labels') }} as labels on windows.decision_id = labels.decision_id
where labels.decision_id is null
