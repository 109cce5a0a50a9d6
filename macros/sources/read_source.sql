{# The columns that sources.yml lists for a MIMIC-IV table, as text, with `source_file` for messages about them. #}
{% macro read_source(relation) %}
    {{- adapter.dispatch('read_source', 'titrant')(relation) -}}
{% endmacro %}


{% macro duckdb__read_source(relation) %}
    {{- config(post_hook='{{ stop_on_rejected_lines() }}') -}}
    -- depends_on: {{ ref('stg_file_checks') }}
    {% if execute -%}
        {%- set file = inspect_source(relation.identifier) -%}
        select
            {%- for column in file.columns %}
                cast({{ column }} as string) as {{ column }},
            {%- endfor %}
            {{ quoted_text(file.name) }} as source_file
        from {{ parquet_scan(file) if file.format == 'parquet' else csv_scan(file) }}
        -- A spreadsheet saves an empty row as commas.
        where {{ file.columns | join(' is not null or ') }} is not null
    {%- else -%}
        select * from {{ relation }}
    {%- endif -%}
{% endmacro %}
