{% macro is_alive(death_time, since, days) -%}
    coalesce({{ death_time }} > {{ add_minutes(since, days * 24 * 60) }}, true)
{%- endmacro %}
