-- One row per source row that never reaches the shared models.
{% for table, model in [('icustays', 'carevue_visits'), ('inputevents_cv', 'carevue_inputs')] %}
    {{ 'union all' if not loop.first }}
    select
        '{{ table }}' as source_table,
        left_out_reason as reason
    from {{ ref(model) }}
    where left_out_reason is not null
{% endfor %}
