{# The paper's reward for a glucose in mg/dL: Magni's risk, turned over, with a gentler slope away from the target. #}
{% macro magni_reward(glucose_mg_dl) -%}
    {%- set scaled_log = 'power(ln(' ~ glucose_mg_dl ~ '), ' ~ rule('magni_exponent') ~ ')' -%}
    {%- set risk = 'power(' ~ rule('magni_scale') ~ ' * (' ~ scaled_log ~ ' - ' ~ rule('magni_offset') ~ '), 2)' -%}
    {%- set near_target = rule('best_reward') ~ ' - ' ~ risk -%}
    greatest({{ near_target }}, {{ rule('reward_tail_slope') }} * ({{ near_target }}))
{%- endmacro %}
