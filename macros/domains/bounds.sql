{# Bounds come from the seed domain_variables and never from the data, so that no patient changes another's rows. #}

{% macro on_grid(value, resolution) -%}
    round({{ rounded(value ~ ' / ' ~ resolution, 0) }} * {{ resolution }}, 6)
{%- endmacro %}

{# A value that is not null, moved inside its variable's bounds and, if `is_rounded`, to its resolution. #}
{% macro clipped(value, domain, variable, is_rounded=true) -%}
    {%- set from_seed -%}
        from {{ ref('domain_variables') }} as bounds where bounds.domain = '{{ domain }}' and bounds.variable = '{{ variable }}'
    {%- endset -%}
    {%- set inside -%}
        least(greatest({{ value }}, (select bounds.lower_bound {{ from_seed }})), (select bounds.upper_bound {{ from_seed }}))
    {%- endset -%}
    {{ on_grid(inside, '(select bounds.resolution ' ~ from_seed ~ ')') if is_rounded else inside }}
{%- endmacro %}

{# The rows of `results`, rounded, but for those outside their variable's bounds, which are charting errors. #}
{% macro plausible_results(results, domain, columns) -%}
    select
        {%- for column in columns %}
            results.{{ column }},
        {%- endfor %}
        results.name,
        {{ on_grid('results.value', 'bounds.resolution') }} as value
    from {{ results }} as results
    inner join {{ ref('domain_variables') }} as bounds
        on bounds.domain = '{{ domain }}' and results.name = bounds.variable
    where round(results.value, 6) between bounds.lower_bound and bounds.upper_bound
{%- endmacro %}
