-- One row per decision, with what the report's figures group and colour it by.
{% set steady_mg_dl_per_hour = 10 %}

with sloped as (
    select
        *,
        (glucose_mg_dl - lag(glucose_mg_dl) over by_step) * 60 / lag(sojourn_minutes) over by_step as slope,
        max(decision_time) over (partition by episode_id) as last_decision_time
    from {{ ref('decisions') }}
    window by_step as (partition by episode_id order by step)
)

select
    decision_id,
    subject_id,
    split,
    glucose_mg_dl,
    {{ band_label('glucose_mg_dl', rule('glucose_band_edges')) }} as glucose_band,
    case
        when slope < -{{ steady_mg_dl_per_hour }} then 'falling'
        when slope > {{ steady_mg_dl_per_hour }} then 'rising'
        when slope is not null then 'steady'
    end as trend,
    {{ steady_mg_dl_per_hour }} as steady_mg_dl_per_hour,
    old_rate,
    old_rate >= {{ rule('stop_below_rate') }} as is_running,
    rate_change,
    case
        when action != 'change' then action
        when rate_change < 0 then 'decrease'
        else 'increase'
    end as action_kind,
    {{ minutes_between('decision_time', 'last_decision_time') }} / 60 as hours_left,
    {{ 'not alive_28d' if 28 in rule('survival_days') else 'cast(null as boolean)' }} as died_within_28_days
from sloped
