{# False for nan and infinity, and for anything that exact() cannot hold. #}
{% macro is_finite(number) -%}
    coalesce(abs({{ number }}) < 1e15, false)
{%- endmacro %}

{# Sums of decimals are exact, so they depend on neither row order nor thread count. Null if not a number. #}
{% macro exact(number) -%}
    try_cast({{ number }} as decimal(30, 15))
{%- endmacro %}

{# Rates are amounts divided by durations, so 0.25 can arrive as 0.2499999. Round before comparing. #}
{% macro round_rate(rate) -%}
    {{ rounded(rate, rule('rate_decimals')) }}
{%- endmacro %}

{# A half goes away from zero, also if it arrives a last digit short. Engines' own round() disagree on such halves. #}
{% macro rounded(number, decimals) -%}
    (round(({{ number }}) * 1.000000000001e{{ decimals }}) / 1e{{ decimals }})
{%- endmacro %}
