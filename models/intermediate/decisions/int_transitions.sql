-- One row per decision, with its place in the episode and what followed it.
with cut_short as (
    select episode_id from {{ ref('int_episode_endings') }}
    where end_reason = 'rate unknown'
),

sequenced as (
    select
        *,
        {{ is_among('episode_id', 'select cut_short.episode_id from cut_short') }} as is_cut_short,
        cast(row_number() over by_episode as int) as step,
        lead(decision_time) over by_episode as next_decision_time,
        lead(glucose_mg_dl) over by_episode as next_glucose_mg_dl,
        lead(old_rate) over by_episode as next_old_rate,
        max(decision_time) over (partition by episode_id) as last_decision_time,
        min(
            case
                -- The hours before insulin are in the data only because insulin followed, which flatters any policy.
                when not {{ rule('evaluate_from_first_decision_on_insulin') }} then decision_time
                when old_rate >= {{ rule('stop_below_rate') }} then decision_time
            end
        ) over (partition by episode_id) as evaluation_starts_at
    from {{ ref('int_action_labels') }}
    where no_decision_reason is null
    window by_episode as (partition by episode_id order by decision_time)
)

select
    decision_id,
    subject_id,
    episode_id,
    step,
    decision_time,
    glucose_mg_dl,
    old_rate,
    new_rate,
    rate_change,
    action,
    action_id,
    last_decision_time,
    next_glucose_mg_dl,
    {{ minutes_between('decision_time', 'next_decision_time') }} as sojourn_minutes,
    next_decision_time is null and not is_cut_short as is_terminal,
    next_decision_time is null and is_cut_short as is_truncated,
    coalesce(abs({{ round_rate('next_old_rate - new_rate') }}) >= {{ rule('min_rate_change') }}, false)
        as unlabelled_change,
    coalesce(decision_time = evaluation_starts_at, false) as is_evaluation_start
from sequenced
