{# Each macro here types one text column of `read_source`. #}

{# R writes a missing value as NA. #}
{% macro as_text(column) -%}
    case when {{ column }} not in ('', 'NA') then {{ column }} end
{%- endmacro %}


{% macro as_number(column) -%}
    case when abs(try_cast({{ column }} as double)) < cast('inf' as double) then try_cast({{ column }} as double) end
{%- endmacro %}


{# pandas writes ids as 123.0. A cast alone would also round 123.4 to 123. #}
{% macro try_whole_number(column) -%}
    case when try_cast({{ column }} as bigint) = try_cast({{ column }} as double) then try_cast({{ column }} as bigint) end
{%- endmacro %}


{# A cast alone would take the day-first 03-01-50 for the year 3. #}
{% macro try_time(column) -%}
    case
        when try_cast({{ column }} as timestamp) between timestamp '1000-01-01' and timestamp '9999-01-01'
            then date_trunc('minute', try_cast({{ column }} as timestamp))
    end
{%- endmacro %}


{% macro as_whole_number(column, required=false) -%}
    {{ value_or_stop(try_whole_number(column), column, 'a whole number', required) }}
{%- endmacro %}


{% macro as_time(column, required=false) -%}
    {{ value_or_stop(try_time(column), column, 'a time such as 2150-03-21 08:00:00', required) }}
{%- endmacro %}


{% macro value_or_stop(value, column, expected, required) -%}
    coalesce(
        {{ value }},
        case when {{ 'true' if required else as_text(column) ~ ' is not null' }}
            then error('Bad input: ' || source_file || ' has a row whose {{ column }} is not {{ expected }}.')
        end
    )
{%- endmacro %}
