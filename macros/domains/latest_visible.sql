{# Each `moment` of a patient in `moments`, with a column per variable: of the `results` visible by then, the value
   that was measured last, and in VARIABLE_at, when. A late result of an old sample replaces no newer one.
   `results` has subject_id, name (the variable's), event_time, visible_at and value. One sort per patient, and no range join. #}
{% macro latest_visible(moments, moment, results, variables) -%}
    select subject_id, moment as {{ moment }}{% for name in variables %}, {{ name }}, {{ name }}_at{% endfor %}
    from (
        select
            subject_id,
            moment,
            {%- for name in variables %}
                max_by(value, case when name = '{{ name }}' then recency end) over so_far as {{ name }},
                max(case when name = '{{ name }}' then event_time end) over so_far as {{ name }}_at,
            {%- endfor %}
            is_result
        from (
            select
                subject_id, visible_at as moment, true as is_result, name, event_time, value,
                row_number() over (partition by subject_id order by event_time, visible_at, value) as recency
            from {{ results }}
            union all
            select subject_id, {{ moment }}, false, null, null, null, null from {{ moments }}
        ) as timeline
        window so_far as (
            partition by subject_id order by moment, is_result desc rows between unbounded preceding and current row
        )
    ) as carried_forward
    where not is_result
{%- endmacro %}

{# A column of latest_visible, or null if it was measured too long before the stay's first step to say anything of it. #}
{% macro unless_stale(column, first_step_time) -%}
    case
        when {{ minutes_between(column ~ '_at', first_step_time) }} <= {{ rule('state_max_days') }} * 24 * 60
            then {{ column }}
    end
{%- endmacro %}
