{# Where a table is and how its columns are laid out, from its header alone. Stops if one is missing. #}
{% macro inspect_source(table) %}
    {%- set file = locate_source(table) -%}
    {%- do file.update(columns=source_columns()[table] | list) -%}
    {%- if 'csv' in file.format -%}
        {%- do file.update(adapter.dispatch('csv_layout', 'titrant')(file)) -%}
    {%- elif file.format == 'absent' -%}
        {%- do return(dict(file, header=[])) -%}
    {%- else -%}
        {%- do file.update(header=column_names(source_scan(file))) -%}
    {%- endif -%}
    {%- set required = source_columns()[table].items() | selectattr(1) | map('first') -%}
    {%- set missing = required | reject('in', file.header) | list -%}
    {%- if missing and 'row_id' in file.header and source_prefix() == 'mimic' -%}
        {%- do refuse_other_source(file.name, 'mimic-iii') -%}
    {%- elif missing -%}
        {%- do refuse_other_downloads(source_folder()) if source_folder() -%}
        {%- do refuse_input(file.name ~ ' has no column ' ~ missing | join(', ') ~ '.') -%}
    {%- endif -%}
    {%- do return(file) -%}
{% endmacro %}

{% macro column_names(relation) %}
    {%- do return(run_query('select * from ' ~ relation ~ ' limit 0').column_names | map('lower') | list) -%}
{% endmacro %}

{% macro source_folder() %}
    {%- do return(env_var('SOURCE_DIR', '') or env_var('MIMIC_DIR', '')) -%}
{% endmacro %}

{% macro locate_source(table) %}
    {%- set folder = source_folder() -%}
    {%- set schemas = env_var('MIMIC_SCHEMAS', '') if target.type == 'spark' else '' -%}
    {%- if not (folder or schemas) -%}
        {%- do refuse_input('Set MIMIC_DIR to the folder that holds MIMIC-IV, or SOURCE_DIR for any source.') -%}
    {%- endif -%}
    {%- set copies = find_catalog_tables(schemas, table) if schemas else run_query(find_source_files(folder, table)).rows -%}
    {%- if not copies and table in source_tables() | selectattr('tags', 'eq', ['optional']) | map(attribute='name') -%}
        {%- do return({'table': table, 'name': table, 'format': 'absent', 'paths': []}) -%}
    {%- elif not copies -%}
        {%- do refuse_other_downloads(folder) if not schemas -%}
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


{# What a folder that lacks a table often is instead. #}
{% macro refuse_other_downloads(folder) %}
    {%- set files = run_query(adapter.dispatch('list_files', 'titrant')(folder)).rows -%}
    {%- if not run_query(find_source_files(folder, known_sources()[var('source')].own_table)).rows -%}
        {%- for other, about in known_sources().items() -%}
            {%- for copy in run_query(find_source_files(folder, about.own_table)).rows -%}
                {%- do refuse_other_source(copy.name, other) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endif -%}
    {%- for name in files | map(attribute='relative_path') | sort -%}
        {%- if name.lower().endswith('.csv.zip') or (name.lower().endswith('.zip') and 'mimic' in name | lower) -%}
            {%- do refuse_input(name ~ ' is a zip file, which DuckDB cannot read. Unpack it first.') -%}
        {%- endif -%}
    {%- endfor -%}
{% endmacro %}

{% macro refuse_other_source(file, other) %}
    {%- do refuse_input(
        file ~ ' is from ' ~ known_sources()[other].title ~ ', and the source is set to ' ~ var('source')
        ~ '. Use --data DIR --source ' ~ other ~ '.'
    ) -%}
{% endmacro %}

{# `titrant build` shows its user whatever follows this prefix. #}
{% macro refuse_input(message) %}
    {%- do exceptions.raise_compiler_error('Bad input: ' ~ message) -%}
{% endmacro %}


{# The tables that this build reads. mimic_wards needs the var `wards`. #}
{% macro source_tables() %}
    {%- do return(graph.sources.values() | selectattr('source_name', 'in', [source_prefix(), 'mimic_wards']) | list) -%}
{% endmacro %}

{# For each of their columns, whether a file must have it. #}
{% macro source_columns() %}
    {%- set tables = {} -%}
    {%- for source in source_tables() -%}
        {%- set columns = tables.setdefault(source.name, {}) -%}
        {%- for column in source.columns.values() -%}
            {%- do columns.update({column.name: columns.get(column.name) or 'optional' not in column.get('tags', [])}) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(tables) -%}
{% endmacro %}


{% macro list_source_files() %}
    {%- if execute -%}
        {%- set comma = joiner(',') -%}
        select * from (values
            {%- for table, columns in source_columns().items() -%}
                {%- set file = locate_source(table) -%}
                {%- for path in file.paths %}{{ comma() }}
                    ('{{ table }}', {{ quoted_text(file.name) }}, '{{ file.format }}', {{ quoted_text(path) }}, '{{ columns | join(' ') }}')
                {%- endfor -%}
            {%- endfor %}
        ) as files (source_table, source_file, format, path, wanted_columns)
    {%- endif -%}
{% endmacro %}


{# So that a column missing from the last table is reported before the first is read. #}
{% macro inspect_every_source() %}
    {%- for table in (source_columns() if execute else []) -%}
        {%- do inspect_source(table) -%}
    {%- endfor -%}
{% endmacro %}
