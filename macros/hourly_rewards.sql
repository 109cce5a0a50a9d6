{# What an hour at this glucose earns, under the chosen reward. #}
{% macro hourly_reward(glucose_mg_dl) -%}
    {%- if rule('reward') == 'magni_per_hour' -%}
        {{ magni_reward(glucose_mg_dl) }}
    {%- else -%}
        case
            when {{ glucose_mg_dl }} < {{ rule('hypoglycaemia_mg_dl') }} then -1
            when {{ glucose_mg_dl }} between {{ rule('guideline_low_mg_dl') }} and {{ rule('guideline_high_mg_dl') }} then 1
            else 0
        end
    {%- endif -%}
{%- endmacro %}
