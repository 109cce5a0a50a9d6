{# Each macro here types one text column of `read_source`. #}

{# These are how R, pandas, SAS and database exports write a missing value. #}
{% macro as_text(column) -%}
    case
        when {{ trimmed(column) }} not in ('', 'NA', 'N/A', 'NULL', 'null', 'NaN', 'nan', 'NaT', 'None', '<NA>', '.', {{ quoted_text('\\N') }})
            then {{ trimmed(column) }}
    end
{%- endmacro %}

{# With tabs and no-break spaces as plain spaces, and none around it. #}
{% macro trimmed(text) -%}
    trim(translate({{ text }}, concat(chr(9), chr(160)), '  '))
{%- endmacro %}

{# A category, status or unit as the rules compare it: in lower case, with no spaces or stops, and u for micro. #}
{% macro keyword(text) -%}
    translate(lower({{ text }}), concat('µμ .', chr(9), chr(10), chr(13), chr(160)), 'uu')
{%- endmacro %}

{% macro is_one_of(text, words) -%}
    coalesce({{ keyword(text) }} in ('{{ words | join("', '") | lower | replace(' ', '') }}'), false)
{%- endmacro %}

{% macro with_decimal_point(column) -%}
    replace({{ column }}, decimal_mark, '.')
{%- endmacro %}

{% macro try_number(column) -%}
    {%- set number = 'try_cast(' ~ with_decimal_point(column) ~ ' as double)' -%}
    case when abs({{ number }}) < cast('inf' as double) then {{ number }} end
{%- endmacro %}

{# pandas writes ids as 123.0. A cast alone would also round 123.4 to 123, and take a spreadsheet's rounded 1.2E+7. #}
{% macro try_whole_number(column) -%}
    case
        when {{ try_bigint(column) }} = try_cast({{ column }} as double) and instr({{ column }}, 'E+') = 0
            then {{ try_bigint(column) }}
    end
{%- endmacro %}

{# Each `why_no_` macro gives the message for a value that its `try_` macro could not read, or null if it may be empty. #}

{# Text is no number, which the rules count. But 1,500 and 5 mg are numbers, and must not be taken for none. #}
{% macro why_no_number(column) -%}
    case
        when try_cast({{ with_decimal_point(column) }} as double) is not null then null
        else {{ bad_row(
            column,
            'has a comma, a space or a unit in it. Write numbers as 1234.5',
            'regexp_extract(' ~ column ~ ', ' ~ quoted_text('^[\\p{Sc} +-]*\\p{Nd}[\\p{Nd}\\p{Zs}.,]*(\\p{L}.*|%)?$') ~ ", 0) != ''"
        ) }}
    end
{%- endmacro %}

{% macro why_no_whole_number(column, required=false) -%}
    {{ bad_row(column, 'is not a whole number', 'true' if required else as_text(column) ~ ' is not null') }}
{%- endmacro %}

{% macro why_no_time(column, required=false) -%}
    {{ bad_row(
        column, 'is not a time such as 2150-03-21 08:00:00' ~ (', or is blank' if required else ''),
        'true' if required else as_text(column) ~ ' is not null'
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
    {{ value_or_stop("date_trunc('minute', " ~ try_time(column) ~ ')', why_no_time(column, required)) }}
{%- endmacro %}

{% macro value_or_stop(value, message) -%}
    coalesce({{ value }}, {{ stop_with(message) }})
{%- endmacro %}

{# A result such as <30 or >600 is a reading at that bound. Dropping those would drop the worst lows. #}
{% macro bound_of(text) -%}
    case when left({{ trimmed(text) }}, 1) in ('<', '≤') then '<' when left({{ trimmed(text) }}, 1) in ('>', '≥') then '>' end
{%- endmacro %}

{% macro without_bound(text) -%}
    trim(translate({{ text }}, '<>≤≥=', ''))
{%- endmacro %}

{# pandas writes the ids of a column with gaps as 123.0. #}
{% macro as_id(column, required=true) -%}
    {%- set id = 'regexp_replace(' ~ as_text(column) ~ ", '[.]0$', '')" -%}
    {{ value_or_stop(id, bad_row(column, 'is blank', 'true')) if required else id }}
{%- endmacro %}

{% macro as_sex(text) -%}
    case
        when {{ is_one_of(text, ['F', 'Female', 'Woman']) }} then true
        when {{ is_one_of(text, ['M', 'Male', 'Man']) }} then false
    end
{%- endmacro %}
