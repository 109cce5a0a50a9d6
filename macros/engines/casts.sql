{# Text as a whole number, also if written as 123.0. Null if it is no number; a fraction may go either way. #}
{% macro try_bigint(text) -%}
    {{ adapter.dispatch('try_bigint', 'titrant')(text) }}
{%- endmacro %}

{% macro default__try_bigint(text) -%}
    try_cast({{ text }} as bigint)
{%- endmacro %}

{% macro spark__try_bigint(text) -%}
    coalesce(try_cast({{ text }} as bigint), try_cast(try_cast({{ text }} as decimal(38, 9)) as bigint))
{%- endmacro %}

{# A whole number from the first hexadecimal digits of a text's md5, which is the same on every engine. #}
{% macro hashed(text, digits) -%}
    {{ adapter.dispatch('from_hexadecimal', 'titrant')('left(md5(' ~ text ~ '), ' ~ digits ~ ')') }}
{%- endmacro %}

{% macro default__from_hexadecimal(text) -%}
    cast('0x' || {{ text }} as bigint)
{%- endmacro %}

{% macro spark__from_hexadecimal(text) -%}
    cast(conv({{ text }}, 16, 10) as bigint)
{%- endmacro %}
