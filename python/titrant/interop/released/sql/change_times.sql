-- One row per decision whose window holds an insulin rate event, with the time of the last.
with rates as (
    select * from merged_rates
    where feature = 'Regular Insulin rate'
)

select
    decision_windows.decision_id,
    rates.event_time as insulin_changetime
from decision_windows
asof join rates on decision_windows.subject_id = rates.subject_id and decision_windows.closes_at > rates.event_time
where rates.event_time >= decision_windows.opens_at
