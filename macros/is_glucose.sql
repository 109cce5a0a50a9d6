{% macro is_glucose(feature) -%}
    {{ feature }} in ('Bedside Glucose', 'Glucose')
{%- endmacro %}
