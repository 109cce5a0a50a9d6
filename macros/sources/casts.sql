{# Each macro here types one text column of `read_source`. #}

{# These are how R, pandas and database exports write a missing value. #}
{% macro as_text(column) -%}
    case
        when trim({{ column }}) not in ('', 'NA', 'N/A', 'NULL', 'null', 'NaN', 'nan', 'NaT', 'None', '<NA>')
            then trim({{ column }})
    end
{%- endmacro %}


{% macro try_number(column) -%}
    case when abs(try_cast({{ column }} as double)) < cast('inf' as double) then try_cast({{ column }} as double) end
{%- endmacro %}


{# pandas writes ids as 123.0. A cast alone would also round 123.4 to 123. #}
{% macro try_whole_number(column) -%}
    case when {{ try_bigint(column) }} = try_cast({{ column }} as double) then {{ try_bigint(column) }} end
{%- endmacro %}


{# A cast alone would take the day-first 03-01-50 for the year 3. #}
{% macro try_time(column) -%}
    case
        when {{ try_timestamp(column) }} between timestamp '1000-01-01' and timestamp '9999-01-01'
            then date_trunc('minute', {{ try_timestamp(column) }})
    end
{%- endmacro %}


{# Each `why_no_` macro gives the message for a value that its `try_` macro could not read, or null if it may be empty. #}

{# Text is no number, which the rules count. But 1,500 is one of two numbers, and must not be taken for none. #}
{% macro why_no_number(column) -%}
    {{ bad_row(column, 'has a comma. Write numbers as 1234.5', column ~ " like '%,%' and try_cast(replace(replace("
        ~ column ~ ", ',', ''), '.', '') as bigint) is not null") }}
{%- endmacro %}


{% macro why_no_whole_number(column, required=false) -%}
    {{ bad_row(column, 'is not a whole number', 'true' if required else as_text(column) ~ ' is not null') }}
{%- endmacro %}


{% macro why_no_time(column, required=false) -%}
    {{ bad_row(
        column, 'is not a time such as 2150-03-21 08:00:00', 'true' if required else as_text(column) ~ ' is not null'
    ) }}
{%- endmacro %}


{% macro bad_row(column, fault, condition) -%}
    case when {{ condition }} then 'Bad input: ' || source_file || ' has a row whose {{ column }} {{ fault }}.' end
{%- endmacro %}


{% macro as_number(column) -%}
    {{ value_or_stop(try_number(column), why_no_number(column)) }}
{%- endmacro %}


{% macro as_whole_number(column, required=false) -%}
    {{ value_or_stop(try_whole_number(column), why_no_whole_number(column, required)) }}
{%- endmacro %}


{% macro as_time(column, required=false) -%}
    {{ value_or_stop(try_time(column), why_no_time(column, required)) }}
{%- endmacro %}


{% macro value_or_stop(value, message) -%}
    coalesce({{ value }}, {{ stop_with(message) }})
{%- endmacro %}
