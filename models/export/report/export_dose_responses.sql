-- One row per policy, trend, band of glucose and band of rate that enough patients share, with insulin running.
-- A null `rate_band` is all rates together.
-- `current_recommendations` is a view that titrant adds when it reads a run.
with changes as (
    select
        decision_id,
        policy,
        dose_change
    from current_recommendations
    union all
    select
        decision_id,
        'dataset' as policy,
        rate_change as dose_change
    from {{ ref('report_decisions') }}
),

decisions as (
    select
        *,
        unnest([null, {{ band_label('old_rate', [2, 5]) }}]) as rate_band
    from {{ ref('report_decisions') }}
)

select
    changes.policy,
    decisions.glucose_band,
    decisions.trend,
    decisions.steady_mg_dl_per_hour,
    decisions.rate_band,
    min(decisions.old_rate) as lowest_rate,
    avg(changes.dose_change) as dose_change
from changes
inner join decisions on changes.decision_id = decisions.decision_id
where decisions.is_running and decisions.trend is not null
group by changes.policy, decisions.glucose_band, decisions.trend, decisions.steady_mg_dl_per_hour, decisions.rate_band
having count(distinct decisions.subject_id) >= {{ given('smallest_count', 'bigint') }}
order by min(decisions.glucose_mg_dl)
