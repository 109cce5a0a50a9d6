-- Stands in for the model int_window_rates, from which the project's own models go on to actions and rewards.
select
    row_number() over (order by subject_id, labeltime) as decision_id,
    subject_id,
    episode_num as episode_id,
    labeltime as decision_time,
    -- Rounding undoes the error of the change of unit, which would put 70 mg/dL under 70.
    round(current_bm * getvariable('mg_dl_per_mmol_l'), 6) as glucose_mg_dl,
    true as follows_first_infusion,
    round(insulin_old_rate, getvariable('rate_decimals')) as old_rate,
    round(insulin_new_rate, getvariable('rate_decimals')) as new_rate
from raw_decisions
