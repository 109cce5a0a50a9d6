{# Where a table is and how its columns are laid out, from its header alone. Stops if one is missing. #}
{% macro inspect_source(table) %}
    {%- set file = locate_source(table) -%}
    {%- do file.update(parquet_layout(file) if file.format == 'parquet' else csv_layout(file)) -%}
    {%- do file.update(columns=source_columns()[table]) -%}
    {%- set missing = file.columns | reject('in', file.header) | list -%}
    {%- if missing and 'row_id' in file.header -%}
        {%- do refuse_input(file.name ~ ' is from MIMIC-III. titrant needs MIMIC-IV 2.2 or 3.1.') -%}
    {%- elif missing == file.columns and file.format != 'parquet' -%}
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


{% macro locate_source(table) %}
    {%- set folder = env_var('MIMIC_DIR', '') -%}
    {%- if not folder -%}
        {%- do refuse_input('Set MIMIC_DIR to the folder that holds MIMIC-IV.') -%}
    {%- endif -%}
    {%- set copies = run_query(find_source_files(folder, table)).rows -%}
    {%- if not copies -%}
        {#- MIMIC-III lacks some of our tables, and its patients table is what gives it away. -#}
        {%- do inspect_source('patients') if table != 'patients' -%}
        {%- do refuse_input('There is no ' ~ table ~ ' table (.csv.gz, .csv or .parquet) in ' ~ folder ~ '.') -%}
    {%- endif -%}
    {%- set first = copies[0] -%}
    {%- for other in copies if other.parent != first.parent -%}
        {%- do refuse_input(
            'There are two ' ~ table ~ ' tables, ' ~ first.name ~ ' and ' ~ other.name ~ '. Name a folder that holds one.'
        ) -%}
    {%- endfor -%}
    {%- do return({'name': first.name, 'format': first.format, 'paths': fromjson(first.paths)}) -%}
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
        select * from (values
            {%- for table in source_columns() -%}
                {%- set file = locate_source(table) -%}
                {%- for path in file.paths %}
                    ('{{ table }}', {{ quoted_text(file.name) }}, '{{ file.format }}', {{ quoted_text(path) }}),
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
