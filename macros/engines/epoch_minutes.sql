{# Whole minutes since 1970, of a time that is already cut to the minute. #}
{% macro epoch_minutes(time) -%}
    cast({{ adapter.dispatch('epoch_seconds', 'titrant')(time) }} / 60 as bigint)
{%- endmacro %}

{% macro default__epoch_seconds(time) -%}
    epoch({{ time }})
{%- endmacro %}

{% macro spark__epoch_seconds(time) -%}
    unix_seconds({{ time }})
{%- endmacro %}
