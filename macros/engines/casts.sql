{# Text as a whole number, also if written as 123.0. Null if it is no number; a fraction may go either way. #}
{% macro try_bigint(text) -%}
    {{ adapter.dispatch('try_bigint', 'titrant')(text) }}
{%- endmacro %}

{% macro default__try_bigint(text) -%}
    try_cast({{ text }} as bigint)
{%- endmacro %}

{% macro spark__try_bigint(text) -%}
    coalesce(try_cast({{ text }} as bigint), try_cast(try_cast({{ text }} as decimal(38, 9)) as bigint))
{%- endmacro %}


{% macro try_timestamp(text) -%}
    {{ adapter.dispatch('try_timestamp', 'titrant')(text) }}
{%- endmacro %}

{% macro default__try_timestamp(text) -%}
    try_cast({{ text }} as timestamp)
{%- endmacro %}

{# Spark's plain cast would shift a time by its zone, and take a bare year for its first day. #}
{% macro spark__try_timestamp(text) -%}
    case when {{ text }} like '%-%-%' then cast(try_cast({{ text }} as timestamp_ntz) as timestamp) end
{%- endmacro %}
