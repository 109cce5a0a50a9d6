{# Reading a time from text. An engine's own cast drops "PM" and a zone without a word, and takes 03-01-50 for the year 3. #}

{# The instant that the text names, in UTC if it has an offset. Null unless the year comes first. #}
{% macro try_time(text) -%}
    {%- set written = "try_cast(upper(replace(" ~ time_part(text, 'clock') ~ ", '/', '-')) as timestamp)" -%}
    {#- A spreadsheet holds a time as a fraction of a day, and can write 20:00 as 19:59:59.997. -#}
    {%- set clock = "date_trunc('second', " ~ written ~ " + interval '10 milliseconds')" -%}
    case
        when {{ is_plain_time(text) }} and {{ text }} between '1' and '9999' then try_cast({{ text }} as timestamp)
        when {{ text }} is not null
            then {{ add_minutes(clock, hours_for_half_of_day(text) ~ ' * 60 - ' ~ offset_minutes(text)) }}
    end
{%- endmacro %}

{# `zoned` if any of these times names a zone, `local` if any has a time of day and no zone, or `both`. #}
{% macro clock_of(columns) -%}
    {%- set is_zoned -%}
        {% for text in columns %}{{ ' or ' if not loop.first }}
        case when not {{ is_plain_time(text) }} then {{ time_part(text, 'zone') }} != '' end
        {%- endfor %}
    {%- endset -%}
    {%- set is_local -%}
        {% for text in columns %}{{ ' or ' if not loop.first }}
        case when {{ is_plain_time(text) }} then true when instr({{ text }}, ':') > 0 then {{ time_part(text, 'zone') }} = '' end
        {%- endfor %}
    {%- endset -%}
    case when {{ is_zoned }} then case when {{ is_local }} then 'both' else 'zoned' end when {{ is_local }} then 'local' end
{%- endmacro %}

{# The usual form, which needs no regular expression. #}
{% macro is_plain_time(text) -%}
    ({{ text }} like '____-__-__ __:__:__')
{%- endmacro %}

{% macro time_part(text, part) -%}
    {%- set pattern = '^[^0-9a-z]*([1-9][0-9]{3}[-/][0-9]+[-/][0-9]+(?:[ t]([0-9]+):[0-9]+(?::[0-9.]+)?)?) *(?:([ap])[.]?m[.]?)? *'
        ~ '(z|utc|gmt|([+-][01][0-9]):?([0-5][0-9])?)?[^0-9a-z]*$' -%}
    {%- set groups = {'clock': 1, 'hour': 2, 'half': 3, 'zone': 4, 'zone_hours': 5, 'zone_minutes': 6} -%}
    regexp_extract(lower({{ text }}), '{{ pattern }}', {{ groups[part] }})
{%- endmacro %}

{# What AM or PM adds to the hour as written. Null for an hour that a 12-hour clock does not have. #}
{% macro hours_for_half_of_day(text) -%}
    {%- set hour = 'try_cast(' ~ time_part(text, 'hour') ~ ' as int)' -%}
    case {{ time_part(text, 'half') }}
        when '' then 0
        when 'a' then case when {{ hour }} < 12 then 0 when {{ hour }} = 12 then -12 end
        when 'p' then case when {{ hour }} >= 12 then 0 when {{ hour }} > 0 then 12 end
    end
{%- endmacro %}

{% macro offset_minutes(text) -%}
    {%- set hours = time_part(text, 'zone_hours') -%}
    (
        coalesce(try_cast({{ hours }} as int), 0) * 60
        + coalesce(try_cast(concat(left({{ hours }}, 1), {{ time_part(text, 'zone_minutes') }}) as int), 0)
    )
{%- endmacro %}

{# A query of one `fault` if these staging models, each with a column `clock`, are not all on one clock. #}
{% macro mixed_clocks(models) -%}
    select
        'Some times have an offset or a zone, such as -05:00 or Z, and others have none, so they cannot be put on one '
        || 'clock. Give every time its offset, or none.' as fault
    from (
        {%- for model in models %}
            {{ 'union all' if not loop.first }}
            select distinct clock from {{ ref(model) }}
        {%- endfor %}
    ) as clocks
    having bool_or(clock in ('zoned', 'both')) and bool_or(clock in ('local', 'both'))
{%- endmacro %}
