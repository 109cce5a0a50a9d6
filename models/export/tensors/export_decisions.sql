-- One row per decision, in the order and the types of the tensors.
{# A warehouse of the first release has no column for this. #}
{% set is_truncated = 'decisions.sojourn_minutes is null and not decisions.is_terminal' %}

select
    decisions.decision_id,
    decisions.subject_id,
    decisions.episode_id,
    patients.patient,
    cast(decisions.step as int) as step,
    cast(epoch(decisions.decision_time) / 60 as int) as minute,
    {% for name in ['glucose_mg_dl', 'old_rate', 'new_rate', 'rate_change'] %}
        cast(decisions.{{ name }} as double) as {{ name }},
    {% endfor %}
    cast(case when {{ is_truncated }} then 0 else decisions.reward end as double) as reward,
    cast(decisions.action_id as utinyint) as action_id,
    cast(coalesce(decisions.sojourn_minutes, 0) as int) as sojourn_minutes,
    decisions.is_terminal,
    {{ is_truncated }} as is_truncated,
    decisions.unlabelled_change,
    decisions.is_evaluation_start,
    cast(decisions.age_years as float) as age_years,
    coalesce(decisions.is_female, false) as is_female,
    cast(decisions.weight_kg as float) as weight_kg,
    {% for grouping in groupings() %}
        by_{{ grouping }}.code as {{ grouping }},
    {% endfor %}
    cast(list_position(['train', 'validation', 'test'], decisions.split) - 1 as utinyint) as split
from {{ ref('decisions') }} as decisions
left join {{ ref('export_patients') }} as patients on decisions.subject_id = patients.subject_id
left join {{ ref('decision_groups') }} as grouped on decisions.decision_id = grouped.decision_id
{% for grouping in groupings() %}
    left join {{ ref('export_groups') }} as by_{{ grouping }}
        on by_{{ grouping }}.grouped_by = '{{ grouping }}' and grouped.{{ grouping }} = by_{{ grouping }}.name
{% endfor %}
order by decisions.subject_id, decisions.decision_time
