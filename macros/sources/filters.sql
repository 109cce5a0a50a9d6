{#
    Whether a text id is among those that a query returns. An id that cannot be read passes too: its row may be
    a wanted one, so it must reach `as_whole_number`, which stops the build.
#}
{% macro may_be_among(column, ids) -%}
    coalesce(try_cast({{ column }} as bigint), -1) in (select -1 union all {{ ids }})
{%- endmacro %}


{% macro may_be_insulin_patient() -%}
    {{ may_be_among('subject_id', 'select distinct subject_id from ' ~ ref('stg_input_events')) }}
{%- endmacro %}


{% macro wanted_itemids() -%}
    select itemid from {{ ref('items') }} union all select itemid from {{ ref('feeds') }}
{%- endmacro %}
