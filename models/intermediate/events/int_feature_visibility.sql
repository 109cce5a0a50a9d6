-- One row per feature, with when a decision may see its events and how they compete for a place in the state.
-- The simulator runs this without a warehouse, so it may use only seeds, vars and plain macros.
{% set own_action_delay = rule('window_minutes_before') + 1 %}

select
    code,
    feature,
    kind,
    unit,
    -- Anything given since the window opened is the answer to the check, so the check must not see it.
    case
        when feature = 'Regular Insulin rate' then {{ own_action_delay }}
        when feature = 'Regular Insulin bolus' or category = 'Insulin'
            then {{ own_action_delay if rule('hide_insulin_bolus') else 0 }}
        else 0
    end as delay_minutes,
    -- A bedside reading is known at once, however late it is typed in.
    (
        {{ rule('labs_wait_for_storetime') }} and category = 'Lab Tests & Biomarkers' and feature != 'Bedside Glucose'
    ) as waits_for_storetime,
    kind in ('rate', 'bolus') as clips_outliers,
    case when feature = 'Bedside Glucose' then {{ rule('top_rank_glucose_readings') }} else 1 end as top_rank_count
from {{ ref('int_features') }}
