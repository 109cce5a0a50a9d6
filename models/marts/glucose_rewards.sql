-- One row per whole glucose value that a check can have, with the paper's reward for reaching it.
-- The simulator runs this without a warehouse, so it may use only seeds, vars and plain macros.
{% set places = range(rule('max_glucose_mg_dl') | int | string | length) %}

with digits as (
    {% for digit in range(10) %}
        {{ 'union all' if not loop.first }}
        select {{ digit }} as digit
    {% endfor %}
),

-- Engines share no function that makes a series, so count by combining digits.
numbers as (
    select
        place_0.digit
        {% for place in places[1:] %}
            + place_{{ place }}.digit * {{ 10 ** place }}
        {% endfor %} as glucose_mg_dl
    from digits as place_0
    {% for place in places[1:] %}
        cross join digits as place_{{ place }}
    {% endfor %}
)

select
    glucose_mg_dl,
    {{ magni_reward('glucose_mg_dl') }} as reward
from numbers
where glucose_mg_dl between {{ rule('min_glucose_mg_dl') }} and {{ rule('max_glucose_mg_dl') }}
order by glucose_mg_dl
