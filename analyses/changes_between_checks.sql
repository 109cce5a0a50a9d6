-- Where did the rate change outside every window, so that no label records it?
select
    earlier.decision_id,
    earlier.episode_id,
    earlier.glucose_mg_dl,
    earlier.action,
    earlier.new_rate as rate_after_window,
    later.old_rate as rate_at_next_decision,
    earlier.sojourn_minutes,
    earlier.next_glucose_mg_dl
from {{ ref('decisions') }} as earlier
inner join {{ ref('decisions') }} as later on earlier.episode_id = later.episode_id and earlier.step + 1 = later.step
where earlier.unlabelled_change
order by abs(later.old_rate - earlier.new_rate) desc, earlier.decision_id asc
