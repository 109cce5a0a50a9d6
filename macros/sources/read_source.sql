{# The named columns of a MIMIC-IV table as text, with `source_file` for messages about them. #}
{% macro read_source(table, columns) %}
    {{- adapter.dispatch('read_source')(table, columns) -}}
{% endmacro %}


{% macro duckdb__read_source(table, columns) %}
    {%- if execute -%}
        {%- set file = locate_source(table.identifier) -%}
        {%- set header = parquet_header(file) if file.format == 'parquet' else csv_header(file) -%}
        {%- do require_columns(file, header, columns) -%}
        select
            {%- for column in columns %}
                cast({{ column }} as string) as {{ column }},
            {%- endfor %}
            {{ quoted_text(file.name) }} as source_file
        from {{ parquet_scan(file) if file.format == 'parquet' else csv_scan(file, header, columns) }}
    {%- endif -%}
{% endmacro %}


{% macro locate_source(table) %}
    {%- set folder = env_var('MIMIC_DIR', '') -%}
    {%- if not folder -%}
        {%- do refuse_input('Set MIMIC_DIR to the folder that holds MIMIC-IV.') -%}
    {%- endif -%}
    {%- set copies = run_query(find_source_files(folder.rstrip('/'), table)).rows -%}
    {%- if not copies -%}
        {%- do refuse_input('There is no ' ~ table ~ ' table (.csv.gz, .csv or .parquet) in ' ~ folder ~ '.') -%}
    {%- endif -%}
    {%- do return({'name': copies[0].name, 'format': copies[0].format, 'paths': fromjson(copies[0].paths)}) -%}
{% endmacro %}


{% macro require_columns(file, header, columns) %}
    {%- set missing = columns | reject('in', header) | list -%}
    {%- if missing -%}
        {%- do refuse_input(file.name ~ ' has no column ' ~ missing | join(', ') ~ '.') -%}
    {%- endif -%}
{% endmacro %}


{% macro refuse_input(message) %}
    {%- do exceptions.raise_compiler_error('Bad input: ' ~ message) -%}
{% endmacro %}
