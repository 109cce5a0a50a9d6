{# The columns that sources.yml lists for a table, as text, with `source_file` for messages about them. #}
{% macro read_source(relation) %}
    {{- source_as_text(relation) -}}
{% endmacro %}


{% macro source_as_text(relation) %}
    {%- if target.type == 'duckdb' -%}
        {{- config(post_hook='{{ stop_on_rejected_lines() }}') -}}
        -- depends_on: {{ ref('stg_file_checks') }}
    {%- else -%}
        -- depends_on: {{ ref('stg_source_files') }}
    {%- endif %}
    {% if execute -%}
        {%- set file = inspect_source(relation.identifier) -%}
        select
            {%- for column in file.columns %}
                cast({{ column if column in file.header else 'null' }} as string) as {{ column }},
            {%- endfor %}
            '{{ file.get('decimal_mark', '.') }}' as decimal_mark,
            {{ quoted_text(file.name) }} as source_file
        {%- if file.format == 'absent' %}
            where false
        {%- else %}
            from {{ source_scan(file) }}
            -- A spreadsheet saves an empty row as commas.
            where {{ file.columns | select('in', file.header) | join(' is not null or ') }} is not null
        {%- endif %}
    {%- else -%}
        select * from {{ relation }}
    {%- endif -%}
{% endmacro %}


{% macro source_scan(file) -%}
    {%- if file.format == 'table' -%}
        {{ file.paths[0] }}
    {%- elif file.format == 'parquet' -%}
        {{ adapter.dispatch('parquet_scan', 'titrant')(file) }}
    {%- else -%}
        {{ adapter.dispatch('csv_scan', 'titrant')(file) }}
    {%- endif -%}
{%- endmacro %}
