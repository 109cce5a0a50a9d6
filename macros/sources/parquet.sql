{% macro duckdb__parquet_scan(file) -%}
    read_parquet(
        [{% for path in file.paths %}{{ quoted_text(literal_pattern(path)) }}, {% endfor %}],
        hive_partitioning = false
    )
{%- endmacro %}
