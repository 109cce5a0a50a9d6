-- The columns of all_data.parquet that come before survival and the states, one row per decision.
with named as (
    select
        decisions.*,
        change_times.insulin_changetime,
        cast(row_number() over (order by decisions.subject_id, decisions.decision_time) - 1 as uinteger) as label_id,
        decisions.glucose_mg_dl / getvariable('mg_dl_per_mmol_l') as current_bm,
        cast(decisions.action = 'maintain' as int) as insulin_maintain,
        cast(decisions.action = 'change' as int) as insulin_change,
        cast(decisions.action = 'stop' as int) as insulin_stop
    from decisions
    left join change_times on decisions.decision_id = change_times.decision_id
)

select
    named.decision_id,
    segments.data_segment,
    named.subject_id,
    named.label_id,
    lead(named.label_id) over by_step as label_id_next,
    episode_numbers.episode_num,
    cast(named.step as uinteger) as step_num,
    named.decision_time as labeltime,
    lead(named.decision_time) over by_step as labeltime_next,
    cast(episodes.decisions as uinteger) as steps_per_episode,
    cast(episodes.decisions - named.step as uinteger) as steps_remaining,
    date_diff('minute', named.decision_time, episodes.last_decision_time) as minutes_remaining,
    cast(named.is_terminal as int) as is_done,
    named.current_bm,
    lag(named.current_bm) over by_step as prev_bm,
    lead(named.current_bm) over by_step as next_bm,
    lag(named.sojourn_minutes) over by_step as time_since_prev_bm,
    named.sojourn_minutes as time_until_next_bm,
    named.insulin_changetime,
    named.old_rate as insulin_old_rate,
    named.new_rate as insulin_new_rate,
    named.insulin_maintain,
    named.insulin_change,
    named.insulin_stop,
    named.rate_change as insulin_delta_change,
    lag(named.insulin_maintain) over by_step as insulin_maintain_prev,
    lag(named.insulin_change) over by_step as insulin_change_prev,
    lag(named.insulin_stop) over by_step as insulin_stop_prev,
    lag(named.rate_change) over by_step as insulin_delta_change_prev,
    lead(named.insulin_maintain) over by_step as insulin_maintain_next,
    lead(named.insulin_change) over by_step as insulin_change_next,
    lead(named.insulin_stop) over by_step as insulin_stop_next,
    lead(named.rate_change) over by_step as insulin_delta_change_next
from named
inner join episodes on named.episode_id = episodes.episode_id
inner join episode_numbers on named.episode_id = episode_numbers.episode_id
inner join segments on named.split = segments.split
window by_step as (partition by named.episode_id order by named.step)
