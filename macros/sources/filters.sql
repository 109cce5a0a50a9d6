{#
    Both tests below wrap `in`, which keeps DuckDB from planning a semi join. With no estimate of a compressed
    file's rows it would build that join's hash table from the file, and so hold all of it in memory.
#}

{% macro is_among(value, query) -%}
    ({{ value }} in ({{ query }})) is true
{%- endmacro %}


{# An id that cannot be read passes too: its row may be wanted, so it must reach the cast that stops the build. #}
{% macro may_be_among(column, ids) -%}
    (try_cast({{ column }} as bigint) in ({{ ids }})) is not false
{%- endmacro %}


{% macro may_be_insulin_patient() -%}
    {{ may_be_among('subject_id', 'select inputs.subject_id from ' ~ ref('stg_input_events') ~ ' as inputs') }}
{%- endmacro %}


{# The extended items are always read, so that a change of the var `features` opens no file. #}
{% macro may_be_wanted_item() -%}
    {%- set wanted -%}
        select items.itemid from ({{ seed_rows('items', extended=true) }}) as items
        union all
        select feeds.itemid from {{ ref('feeds') }} as feeds
    {%- endset -%}
    {{ may_be_among('itemid', wanted) }}
{%- endmacro %}
