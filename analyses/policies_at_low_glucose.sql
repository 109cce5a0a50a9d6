-- At test patients' hypoglycaemic readings on insulin, what would each policy have done?
-- `titrant sql` supplies current_recommendations. It is no dbt model, since it is made after the build.
select
    advice.policy,
    count(*) as readings,
    count_if(decisions.action = 'stop') as clinicians_stopped,
    count_if(actions.action = 'stop') as likeliest_is_stop,
    count_if(actions.dose_change > 0) as likeliest_is_increase,
    round(avg(decisions.new_rate), 2) as clinicians_mean_rate,
    round(avg(advice.new_rate), 2) as policy_mean_rate
from {{ ref('decisions') }} as decisions
inner join current_recommendations as advice on decisions.decision_id = advice.decision_id
inner join {{ ref('actions') }} as actions on advice.action_id = actions.action_id
where
    decisions.split = 'test'
    and decisions.glucose_mg_dl < {{ rule('hypoglycaemia_mg_dl') }}
    and decisions.old_rate >= {{ rule('stop_below_rate') }}
group by advice.policy
order by advice.policy
