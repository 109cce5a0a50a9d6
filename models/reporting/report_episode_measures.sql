-- One row per episode and column of the paper's Table A2. Its 4 and 10 mmol/L are 72 and 180 mg/dL.
{% set measures = {
    'Duration (hours)': minutes_between('min(decision_time)', 'max(decision_time)') ~ ' / 60',
    'Decisions': 'count(*)',
    'Checks under 72 mg/dL': 'count(*) filter (where glucose_mg_dl < 72)',
    'Checks of 180 mg/dL or more': 'count(*) filter (where glucose_mg_dl >= 180)',
} %}

{% for name, aggregate in measures.items() %}
    {{ 'union all' if not loop.first }}
    select
        subject_id,
        episode_id,
        '{{ name }}' as section,
        cast({{ aggregate }} as double) as value
    from {{ ref('decisions') }}
    group by subject_id, episode_id
{% endfor %}
