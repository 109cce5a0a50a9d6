-- With insulin running, what did clinicians do in each band of glucose, and how soon did they check again?
select
    bands.glucose_band,
    count(*) as decisions,
    round(100.0 * count_if(decisions.action = 'stop') / count(*), 1) as stop_percent,
    round(100.0 * count_if(decisions.action = 'change' and decisions.rate_change < 0) / count(*), 1)
        as decrease_percent,
    round(100.0 * count_if(decisions.action = 'maintain') / count(*), 1) as maintain_percent,
    round(100.0 * count_if(decisions.action = 'change' and decisions.rate_change > 0) / count(*), 1)
        as increase_percent,
    median(decisions.sojourn_minutes) as median_minutes_to_next_check
from {{ ref('decisions') }} as decisions
inner join {{ ref('decision_groups') }} as bands on decisions.decision_id = bands.decision_id
where decisions.old_rate >= {{ rule('stop_below_rate') }}
group by bands.glucose_band
order by min(decisions.glucose_mg_dl)
