{# Where a table is and how its columns are laid out, from its header alone. Stops if one is missing. #}
{% macro inspect_source(table) %}
    {%- set file = locate_source(table) -%}
    {%- do file.update(csv_layout(file) if 'csv' in file.format else typed_layout(file)) -%}
    {%- do file.update(columns=source_columns()[table]) -%}
    {%- set missing = file.columns | reject('in', file.header) | list -%}
    {%- if missing and 'row_id' in file.header -%}
        {%- do refuse_input(file.name ~ ' is from MIMIC-III. titrant needs MIMIC-IV 2.2 or 3.1.') -%}
    {%- elif missing == file.columns and 'csv' in file.format -%}
        {%- do refuse_input(file.name ~ ' ' ~ why_no_header(file.header) ~ '.') -%}
    {%- elif missing -%}
        {%- do refuse_input(file.name ~ ' has no column ' ~ missing | join(', ') ~ '.') -%}
    {%- elif file.get('has_ragged_start') -%}
        {%- do refuse_input(file.name ~ ' has a header and rows with different numbers of fields.') -%}
    {%- endif -%}
    {%- for column in file.columns if file.header.count(column) > 1 -%}
        {%- do refuse_input(file.name ~ ' has two columns named ' ~ column ~ '.') -%}
    {%- endfor -%}
    {%- do return(file) -%}
{% endmacro %}


{% macro typed_layout(file) %}
    {%- set no_rows = run_query('select * from ' ~ source_scan(file) ~ ' limit 0') -%}
    {%- do return({'header': no_rows.column_names | map('lower') | list}) -%}
{% endmacro %}


{% macro locate_source(table) %}
    {%- set folder = env_var('MIMIC_DIR', '') -%}
    {%- set schemas = env_var('MIMIC_SCHEMAS', '') if target.type == 'spark' else '' -%}
    {%- if not (folder or schemas) -%}
        {%- do refuse_input('Set MIMIC_DIR to the folder that holds MIMIC-IV.') -%}
    {%- endif -%}
    {%- set copies = find_catalog_tables(schemas, table) if schemas else run_query(find_source_files(folder, table)).rows -%}
    {%- if not copies -%}
        {#- MIMIC-III lacks some of our tables, and its patients table is what gives it away. -#}
        {%- do inspect_source('patients') if table != 'patients' -%}
        {%- set place = 'in ' ~ schemas if schemas else '(.csv.gz, .csv or .parquet) in ' ~ folder -%}
        {%- do refuse_input('There is no ' ~ table ~ ' table ' ~ place ~ '.') -%}
    {%- endif -%}
    {%- set first = copies[0] -%}
    {%- for other in copies if other.parent != first.parent -%}
        {%- do refuse_input(
            'There are two ' ~ table ~ ' tables, ' ~ first.name ~ ' and ' ~ other.name ~ '. '
            ~ ('Name only one of their schemas.' if schemas else 'Name a folder that holds one.')
        ) -%}
    {%- endfor -%}
    {%- set parts = copies | selectattr('name', 'eq', first.name) | selectattr('format', 'eq', first.format) -%}
    {%- set paths = parts | map(attribute='path') | list -%}
    {%- do return({'table': table, 'name': first.name, 'format': first.format, 'paths': paths}) -%}
{% endmacro %}


{# `titrant build` shows its user whatever follows this prefix. #}
{% macro refuse_input(message) %}
    {%- do exceptions.raise_compiler_error('Bad input: ' ~ message) -%}
{% endmacro %}


{# The tables that this build reads, with the columns of each. The graph has mimic_wards only with the var `wards`. #}
{% macro source_columns() %}
    {%- set tables = {} -%}
    {%- for source in graph.sources.values() if source.source_name in ['mimic', 'mimic_wards'] -%}
        {%- do tables.setdefault(source.name, []).extend(source.columns) -%}
    {%- endfor -%}
    {%- do return(tables) -%}
{% endmacro %}


{% macro list_source_files() %}
    {%- if execute -%}
        {%- set comma = joiner(',') -%}
        select * from (values
            {%- for table in source_columns() -%}
                {%- set file = locate_source(table) -%}
                {%- for path in file.paths %}{{ comma() }}
                    ('{{ table }}', {{ quoted_text(file.name) }}, '{{ file.format }}', {{ quoted_text(path) }})
                {%- endfor -%}
            {%- endfor %}
        ) as files (source_table, source_file, format, path)
    {%- endif -%}
{% endmacro %}


{# So that a column missing from the last table is reported before the first is read. #}
{% macro inspect_every_source() %}
    {%- for table in (source_columns() if execute else []) -%}
        {%- do inspect_source(table) -%}
    {%- endfor -%}
{% endmacro %}
