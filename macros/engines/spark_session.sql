{# What the results depend on is set here and not in the profile, which users replace with their own. #}
{% macro set_up_spark() %}
    {%- set settings = {
        'spark.sql.session.timeZone': 'UTC',
        'spark.sql.timestampType': 'TIMESTAMP_LTZ',
        'spark.sql.ansi.enabled': 'true',
        'spark.sql.caseSensitive': 'false',
        'spark.sql.variable.substitute': 'false',
        'spark.sql.csv.parser.columnPruning.enabled': 'false',
        'spark.sql.csv.filterPushdown.enabled': 'false',
        'spark.sql.files.ignoreCorruptFiles': 'false',
        'spark.sql.files.ignoreMissingFiles': 'false',
        'spark.sql.sources.default': 'parquet',
        'spark.sql.files.maxRecordsPerFile': 1000000,
    } -%}
    {%- for name, value in (settings if execute and target.type == 'spark' else {}).items() -%}
        {%- do run_query('set ' ~ name ~ '=' ~ value) -%}
    {%- endfor -%}
{% endmacro %}


{# Replaces the adapter's own, which in a session turns a null into the text 'None' and breaks on an apostrophe. #}
{% macro spark__load_csv_rows(model, agate_table) %}
    {%- set sql -%}
        insert into {{ this }}
        select
            {%- for name in agate_table.column_names %}
                {%- set type = model.config.column_types.get(name) or adapter.convert_type(agate_table, loop.index0) %}
                cast(col{{ loop.index }} as {{ type }}){{ ',' if not loop.last }}
            {%- endfor %}
        from values
        {%- for row in agate_table.rows %}
            ({% for cell in row %}{{ 'null' if cell is none else quoted_text(cell) }}{{ ', ' if not loop.last }}{% endfor %})
            {{- ',' if not loop.last }}
        {%- endfor %}
    {%- endset -%}
    {%- do adapter.add_query(sql, abridge_sql_log=true) if agate_table.rows -%}
    {%- do return(sql) -%}
{% endmacro %}
