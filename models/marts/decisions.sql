{{ config(enabled=not is_imported()) }}

-- One row per decision: a glucose check, what was done to the insulin rate, and what followed.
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
    case
        when (
            select count(*) from {{ ref('core_lacking') }} as lacks
            where lacks.name like 'insulin by injection%'
        ) = 0 then coalesce(boluses.bolus_units, 0)
    end as bolus_in_window_units,
    demographics.age_years,
    demographics.is_female,
    demographics.weight_kg,
    {% for suffix, since in [('', 'decision_time'), ('_after_episode', 'last_decision_time')] %}
        {% for days in rule('survival_days') | map('int') | unique %}
            {{ is_alive('patients.death_time', 'transitions.' ~ since, days, 'endings.followed_until') }}
                as alive_{{ days }}d{{ suffix }},
        {% endfor %}
    {% endfor %}
    splits.split
from {{ ref('int_transitions') }} as transitions
inner join {{ ref('int_study_episodes') }} as study on transitions.episode_id = study.episode_id
inner join {{ ref('int_episode_endings') }} as endings on transitions.episode_id = endings.episode_id
left join {{ ref('int_rewards') }} as rewards on transitions.decision_id = rewards.decision_id
inner join {{ ref('int_patients') }} as patients on transitions.subject_id = patients.subject_id
inner join {{ ref('int_splits') }} as splits on transitions.subject_id = splits.subject_id
inner join {{ ref('int_decision_demographics') }} as demographics on transitions.decision_id = demographics.decision_id
left join {{ ref('int_window_boluses') }} as boluses on transitions.decision_id = boluses.decision_id
