-- One row per bar of the paper's figure 3.
{% set minutes_per_bar, last_bar_minutes, units_per_bar = 15, 360, 0.5 %}

with placed as (
    select
        'interval' as quantity,
        least(round(sojourn_minutes / {{ minutes_per_bar }}) * {{ minutes_per_bar }}, {{ last_bar_minutes }}) as centre,
        {{ minutes_per_bar }} as width
    from {{ ref('decisions') }}
    where sojourn_minutes is not null
    union all
    select
        'dose change' as quantity,
        round(rate_change / {{ units_per_bar }}) * {{ units_per_bar }} as centre,
        {{ units_per_bar }} as width
    from {{ ref('decisions') }}
    where action = 'change'
)

select
    quantity,
    cast(centre as double) as centre,
    cast(width as double) as width,
    quantity = 'interval' and centre = {{ last_bar_minutes }} as is_open_ended,
    count(*) as decisions
from placed
group by quantity, centre, width
