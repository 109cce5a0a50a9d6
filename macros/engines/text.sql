{% macro quoted_text(text) -%}
    '{{ adapter.dispatch('escaped_text', 'titrant')(text) }}'
{%- endmacro %}

{% macro default__escaped_text(text) -%}
    {{ text | replace("'", "''") }}
{%- endmacro %}

{% macro spark__escaped_text(text) -%}
    {{ text | replace('\\', '\\\\') | replace("'", "\\'") }}
{%- endmacro %}


{# Fails the query with this message. Null if the message is. #}
{% macro stop_with(message) -%}
    {{ adapter.dispatch('stop_with', 'titrant')(message) }}
{%- endmacro %}

{% macro default__stop_with(message) -%}
    error({{ message }})
{%- endmacro %}

{% macro spark__stop_with(message) -%}
    case when {{ message }} is not null then raise_error({{ message }}) end
{%- endmacro %}
