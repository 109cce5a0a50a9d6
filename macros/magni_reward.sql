{# The paper's reward for a glucose in mg/dL: Magni's risk, turned over, with a gentler slope away from the target. #}
{% macro magni_reward(glucose_mg_dl) -%}
    {%- set risk -%}
        power({{ rule('magni_scale') }} * (power(ln({{ glucose_mg_dl }}), {{ rule('magni_exponent') }}) - {{ rule('magni_offset') }}), 2)
    {%- endset -%}
    greatest({{ rule('best_reward') }} - {{ risk }}, {{ rule('reward_tail_slope') }} * ({{ rule('best_reward') }} - {{ risk }}))
{%- endmacro %}
