{% macro csv_header(file) %}
    {%- set first_line -%}
        select line from read_csv(
            {{ quoted_text(literal_pattern(file.paths[0])) }},
            columns = {'line': 'varchar'}, auto_detect = false, header = false, delim = e'\x01', quote = '', escape = ''
        ) limit 1
    {%- endset -%}
    {%- do return(run_query(first_line).rows[0].line.lower().replace('"', '').split(',')) -%}
{% endmacro %}


{% macro csv_scan(file, header, columns) -%}
    read_csv(
        {{ quoted_text(literal_pattern(file.paths[0])) }},
        columns = {
            {%- for name in header %}'{{ name if name in columns else 'unused_' ~ loop.index }}': 'varchar', {% endfor -%}
        },
        auto_detect = false, header = true, delim = ',', quote = '"', escape = '"', hive_partitioning = false
    )
{%- endmacro %}
