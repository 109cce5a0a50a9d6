-- One row per step from an episode's first decision on insulin to its last, with what it adds to each outcome.
-- The simulator and the virtual trial run this on steps of their own, so it reads only these two tables.
{% set most_minutes = 240 %}

with sequenced as (
    select
        decision_id,
        glucose_mg_dl,
        sojourn_minutes,
        lead(glucose_mg_dl) over by_step as next_glucose_mg_dl,
        least(sojourn_minutes, {{ most_minutes }}) as minutes_counted,
        max(old_rate) over by_step >= {{ rule('stop_below_rate') }} as has_had_insulin
    from {{ ref('decisions') }}
    window by_step as (partition by episode_id order by step)
),

-- Glucose is drawn straight between checks. A long gap says little about itself, so only its first hours count.
lines as (
    select
        *,
        glucose_mg_dl as first_mg_dl,
        glucose_mg_dl + (next_glucose_mg_dl - glucose_mg_dl) * minutes_counted / sojourn_minutes as last_mg_dl
    from sequenced
    where has_had_insulin and next_glucose_mg_dl is not null
),

amounts as (
    select
        {% for name, sign, edge in [('above_180', '>', 180), ('below_70', '<', 70), ('below_54', '<', 54)] %}
            lines.minutes_counted * case
                when lines.first_mg_dl {{ sign }} {{ edge }} and lines.last_mg_dl {{ sign }} {{ edge }} then 1
                when lines.first_mg_dl {{ sign }} {{ edge }} or lines.last_mg_dl {{ sign }} {{ edge }}
                    then abs(
                        ({{ edge }} - {{ 'greatest' if sign == '>' else 'least' }}(lines.first_mg_dl, lines.last_mg_dl))
                        / (lines.last_mg_dl - lines.first_mg_dl)
                    )
                else 0
            end as minutes_{{ name }},
        {% endfor %}
        {% for edge in [70, 54] %}
            cast(lines.next_glucose_mg_dl < {{ edge }} as int) as readings_below_{{ edge }},
        {% endfor %}
        lines.decision_id,
        lines.sojourn_minutes as minutes,
        lines.minutes_counted,
        lines.minutes_counted * (lines.first_mg_dl + lines.last_mg_dl) / 2 as glucose_mg_dl_minutes,
        deliveries.infused_units + deliveries.bolus_units + deliveries.short_acting_units
        + deliveries.long_acting_units as insulin_units,
        1 as checks
    from lines
    inner join {{ ref('deliveries') }} as deliveries on lines.decision_id = deliveries.decision_id
)

select
    *,
    minutes_counted - minutes_above_180 - minutes_below_70 as minutes_in_70_to_180
from amounts
