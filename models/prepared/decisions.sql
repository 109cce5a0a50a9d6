-- One row per decision. Labels and rewards are the project's; survival, static entries and splits are the source's.
select
    transitions.decision_id,
    transitions.subject_id,
    transitions.episode_id,
    transitions.step,
    transitions.decision_time,
    transitions.glucose_mg_dl,
    transitions.old_rate,
    transitions.new_rate,
    transitions.rate_change,
    transitions.action,
    transitions.action_id,
    transitions.sojourn_minutes,
    transitions.next_glucose_mg_dl,
    rewards.reward,
    transitions.is_terminal,
    transitions.is_truncated,
    transitions.unlabelled_change,
    transitions.is_evaluation_start,
    cast(null as double) as bolus_in_window_units,
    checks.age_years,
    checks.is_female,
    checks.weight_kg,
    {% for suffix in ['', '_after_episode'] %}
        {% for days in [1, 3, 7, 14, 28] %}
            checks.alive_{{ days }}d{{ suffix }},
        {% endfor %}
    {% endfor %}
    checks.split
from {{ ref('int_transitions') }} as transitions
left join {{ ref('int_rewards') }} as rewards on transitions.decision_id = rewards.decision_id
inner join {{ ref('int_prepared_checks') }} as checks on transitions.decision_id = checks.decision_id
