{% macro parquet_scan(file) -%}
    read_parquet(
        [{% for path in file.paths %}{{ quoted_text(literal_pattern(path)) }}, {% endfor %}],
        hive_partitioning = false
    )
{%- endmacro %}


{% macro parquet_layout(file) %}
    {%- set described = run_query('describe from ' ~ parquet_scan(file)) -%}
    {%- do return({'header': described.columns['column_name'].values() | map('lower') | list}) -%}
{% endmacro %}
