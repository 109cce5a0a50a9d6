{# Null if follow-up ends too soon to tell. #}
{% macro is_alive(death_time, since, days, followed_until) -%}
    case
        when coalesce({{ followed_until }} >= {{ add_minutes(since, days * 24 * 60) }}, true)
            then coalesce({{ death_time }} > {{ add_minutes(since, days * 24 * 60) }}, true)
    end
{%- endmacro %}
