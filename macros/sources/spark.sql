{# How Spark lists and reads the sources. Finding, checking and typing them is the same on every engine. #}

{% macro spark__list_files(folder) -%}
    {%- set files = spark_view('files', 'binaryFile', folder, {'recursiveFileLookup': 'true'}) -%}
    select
        regexp_replace(path, '^file:', '') as path,
        substring(regexp_replace(path, '^file:', ''), {{ folder.rstrip('/') | length + 2 }}) as relative_path
    from {{ files }}
{%- endmacro %}


{% macro spark__csv_layout(file) %}
    {%- set view = spark_view(file.table ~ '_header', 'csv', file.paths[0], {'header': 'true', 'escape': '"'}) -%}
    {%- set header = column_names(view) | map('trim') | list -%}
    {%- if not file.columns | select('in', header) | list -%}
        {%- do refuse_input(file.name ~ ' does not start with a header. Spark needs UTF-8, commas and no title.') -%}
    {%- endif -%}
    {%- do return({'header': header}) -%}
{% endmacro %}

{#
    Spark's own error for a malformed line quotes the patient's row, so the line is let through and found here.
    A quote that opens in the last field and never closes takes in the lines after it, and is found by their commas.
#}
{% macro spark__csv_scan(file) -%}
    {%- set names = [] -%}
    {%- for name in file.header -%}
        {%- do names.append(name if name in file.columns else 'unused_' ~ loop.index) -%}
    {%- endfor -%}
    {%- set options = {
        'header': 'true', 'multiLine': 'true', 'escape': '"', 'columnNameOfCorruptRecord': 'malformed_line',
    } -%}
    {%- set view = spark_view(file.table, 'csv', file.paths[0], options, names + ['malformed_line']) -%}
    {%- set damaged = 'Bad input: ' ~ file.name ~ ' is damaged: a line has ' -%}
    (
        select * from {{ view }}
        where
            case
                when malformed_line is not null
                    then raise_error({{ quoted_text(damaged ~ 'more or fewer fields than the header.') }})
                when {{ names[-1] }} rlike '\\n([^,\\n]*,){{ '{%d}' | format(names | length - 1) }}'
                    then raise_error({{ quoted_text(damaged ~ 'a quote that is not closed.') }})
                else true
            end
    ) as checked_rows
{%- endmacro %}


{% macro spark__parquet_scan(file) -%}
    {%- if file.paths | length == 1 -%}
        {{ spark_view(file.table, 'parquet', file.paths[0]) }}
    {%- else -%}
        {%- set folder = file.paths[0].rpartition(file.name ~ '/')[0] ~ file.name -%}
        {{ spark_view(file.table, 'parquet', folder, {'pathGlobFilter': '*.parquet', 'recursiveFileLookup': 'true'}) }}
    {%- endif -%}
{%- endmacro %}


{# Spark's SQL reads a file with options only through a view. It takes every path for a pattern. #}
{% macro spark_view(name, format, path, options={}, text_columns=[]) %}
    {%- set definition -%}
        create or replace temporary view source_file_{{ name }}
        {% if text_columns %}({{ text_columns | join(' string, ') }} string){% endif %}
        using {{ format }}
        options (
            {%- for option, value in options.items() %}{{ option }} {{ quoted_text(value) }}, {% endfor -%}
            path {{ quoted_text(modules.re.sub('([][{}*?\\\\])', '\\\\\\1', path)) }}
        )
    {%- endset -%}
    {%- do run_query(definition) -%}
    {%- do return('source_file_' ~ name) -%}
{% endmacro %}


{# One row per schema that holds the table, in the form of find_source_files. #}
{% macro find_catalog_tables(schemas, table) %}
    {%- set found = [] -%}
    {%- for schema in schemas.split(',') | map('trim') | unique -%}
        {%- set quoted = '`' ~ schema | replace('`', '``') | replace('.', '`.`') ~ '`' -%}
        {%- for row in run_query('show tables in ' ~ quoted ~ " like '" ~ table ~ "'").rows if not row['isTemporary'] -%}
            {%- do found.append(
                {'parent': schema, 'name': schema ~ '.' ~ table, 'format': 'table', 'path': quoted ~ '.' ~ table}
            ) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}
