{# The name of the band that a number is in, such as 'under 70', '70 to under 100' or '250 or more'. #}
{% macro band_label(number, edges) -%}
    {%- set edges = edges | unique | sort -%}
    case
        when {{ number }} < {{ edges[0] }} then 'under {{ edges[0] }}'
        {%- for edge in edges[1:] %}
            when {{ number }} < {{ edge }} then '{{ edges[loop.index0] }} to under {{ edge }}'
        {%- endfor %}
        else '{{ edges[-1] }} or more'
    end
{%- endmacro %}
