{# Whether `value` is among a query's values, which hold no null. A null `value` gives `if_null`. #}
{% macro in_query(value, query, if_null) -%}
    {{ adapter.dispatch('in_query', 'titrant')(value, query, if_null) }}
{%- endmacro %}

{#
    Wrapping `in` keeps DuckDB from planning a semi join. With no estimate of a compressed file's rows it would build
    that join's hash table from the file, and so hold all of it in memory.
#}
{% macro default__in_query(value, query, if_null) -%}
    ({{ value }} in ({{ query }})) {{ 'is not false' if if_null else 'is true' }}
{%- endmacro %}

{# Spark would answer the wrapped form by comparing every pair of rows. #}
{% macro spark__in_query(value, query, if_null) -%}
    ({{ value ~ ' is null or ' if if_null }}{{ value }} in ({{ query }}))
{%- endmacro %}
