{{ config(materialized='table') }}

-- One row per check, with what was done to the insulin rate, or the reason why the check is no decision.
{# An imported change that was just under the limit may have been rounded up to it. #}
{% set exceeds = '>' if rule('keep_change_at_limit') or is_imported() else '>=' %}

with changes as (
    select
        *,
        {{ round_rate('new_rate - old_rate') }} as rate_change
    from {{ ref('int_window_rates') }}
),

labelled as (
    select
        *,
        case
            when new_rate < {{ rule('stop_below_rate') }} and old_rate >= {{ rule('stop_below_rate') }} then 'stop'
            when new_rate < {{ rule('stop_below_rate') }} then 'maintain'
            when rate_change = 0 or abs(rate_change) < {{ rule('min_rate_change') }} then 'maintain'
            when rate_change is not null then 'change'
        end as action
    from changes
),

-- A change belongs to the nearest size in its direction. Maintain and stop have one class each, with no edges.
classes as (
    select
        action_id,
        action,
        sign(dose_change) as direction,
        {{ round_rate('abs(dose_change + lag(dose_change) over by_size) / 2') }} as lower_edge,
        {{ round_rate('abs(dose_change + lead(dose_change) over by_size) / 2') }} as upper_edge
    from {{ ref('actions') }}
    window by_size as (partition by action, sign(dose_change) order by abs(dose_change))
)

select
    labelled.decision_id,
    labelled.subject_id,
    labelled.episode_id,
    labelled.decision_time,
    labelled.glucose_mg_dl,
    labelled.old_rate,
    labelled.new_rate,
    labelled.rate_change,
    labelled.action,
    classes.action_id,
    case
        when patients.subject_id is null then 'age is unknown'
        when labelled.action is null then 'insulin rate is unknown'
        when not ({{ rule('keep_checks_before_first_infusion') }} or labelled.follows_first_infusion)
            then 'check before the first infusion'
        when labelled.action = 'change' and abs(labelled.rate_change) {{ exceeds }} {{ rule('max_rate_change') }}
            then 'rate change is too large'
    end as no_decision_reason
from labelled
left join classes
    on
        labelled.action = classes.action
        and classes.direction in (0, sign(labelled.rate_change))
        and coalesce(abs(labelled.rate_change) > classes.lower_edge, true)
        and coalesce(abs(labelled.rate_change) <= classes.upper_edge, true)
left join {{ ref('int_patients') }} as patients on labelled.subject_id = patients.subject_id
where classes.action_id is not null or labelled.action is null
