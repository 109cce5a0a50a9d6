{# The column names in a file's order, and the blank lines above them. DuckDB's sniffer would quote rows if it failed. #}
{% macro csv_layout(file) %}
    {%- set first_lines = adapter.dispatch('first_lines', 'titrant')(file) -%}
    {%- set lines = run_query(first_lines).columns['line'].values() | list -%}
    {%- set header, first_row = (lines | select | list + ['', ''])[:2] -%}
    {%- set names = csv_fields(header | lower) -%}
    {#- If every line were rejected, DuckDB would hold them all in memory before the build could stop. -#}
    {%- set is_ragged = first_row and first_row.count('"') is even and csv_fields(first_row) | length != names | length -%}
    {%- do return({'header': names, 'blank_lines': lines.index(header) if header else 0, 'has_ragged_start': is_ragged}) -%}
{% endmacro %}


{% macro csv_fields(line) %}
    {%- do return(modules.re.split(',(?=(?:[^"]*"[^"]*")*[^"]*$)', line) | map('trim', '" ') | list) -%}
{% endmacro %}


{# The first line may be a patient's row, so it is described and never quoted. #}
{% macro why_no_header(header) -%}
    {%- set line = header | join(',') -%}
    {%- if not line -%}
        is empty
    {%- elif line.startswith('<') -%}
        is a web page, not a table. Log in to PhysioNet and download it again
    {%- elif '\x00' in line -%}
        is not UTF-8 text
    {%- elif ';' in line -%}
        is separated by semicolons. Save it with commas
    {%- elif '\t' in line -%}
        is separated by tabs. Save it with commas
    {%- else -%}
        does not start with a header of column names. Remove any title row above it
    {%- endif -%}
{%- endmacro %}


{# Names for all of a file's columns. Those that are not read may be anything, so they get a number. #}
{% macro csv_columns(file) %}
    {%- set names = [] -%}
    {%- for name in file.header -%}
        {%- do names.append(name if name in file.columns else 'unused_' ~ loop.index) -%}
    {%- endfor -%}
    {%- do return(names) -%}
{% endmacro %}


{% macro duckdb__first_lines(file) -%}
    select coalesce(line, '') as line
    from read_csv(
        {{ quoted_text(literal_pattern(file.paths[0])) }},
        columns = {'line': 'varchar'}, header = false, delim = e'\x01', quote = '', escape = '',
        {{ csv_options(file) }}, rejects_table = 'header_rejects', rejects_scan = 'header_scans',
        strict_mode = false, parallel = false, buffer_size = 2097152
    )
    limit 10
{%- endmacro %}


{% macro duckdb__csv_scan(file) -%}
    read_csv(
        {{ quoted_text(literal_pattern(file.paths[0])) }},
        columns = {
            {%- for name in csv_columns(file) %}
                '{{ name }}': 'varchar',
            {%- endfor %}
        },
        header = true, skip = {{ file.blank_lines }}, delim = ',', quote = '"', escape = '"', {{ csv_options(file) }}
    )
{%- endmacro %}


{#
    DuckDB's own error for a malformed line quotes the patient's row, and dbt would log it. With `store_rejects`
    the line goes to a temporary table instead, and `stop_on_rejected_lines` fails the model before it commits.
    The scan must stay parallel: with `parallel = false`, DuckDB drops all that follows a quote that never closes.
#}
{% macro csv_options(file) -%}
    auto_detect = false, hive_partitioning = false, compression = '{{ 'gzip' if file.format == 'csv.gz' else 'none' }}',
    store_rejects = true, rejects_limit = 1
{%- endmacro %}


{% macro stop_on_rejected_lines() %}
    {%- if execute and run_query("from duckdb_tables() where temporary and table_name = 'reject_errors'").rows -%}
        select error(
            'Bad input: ' || parse_filename(scans.file_path) || ' is damaged: line ' || rejects.line || ' '
            || case rejects.error_type
                when 'MISSING COLUMNS' then 'has fewer fields than the header'
                when 'TOO MANY COLUMNS' then 'has more fields than the header'
                when 'UNQUOTED VALUE' then 'has a quote that is not closed'
                when 'INVALID ENCODING' then 'is not UTF-8 text'
                when 'LINE SIZE OVER MAXIMUM' then 'is longer than 1 MB'
                else 'is not valid CSV'
            end || '.'
        )
        from reject_errors as rejects
        inner join reject_scans as scans using (scan_id, file_id)
    {%- endif -%}
{% endmacro %}
