{{ config(enabled=not is_imported()) }}

-- One row per check, with the insulin rate just before its window opens and just before it closes.
-- Both are null if the rate is unknown at any time from the one to the other.
with windows as (
    select * from {{ ref('decision_windows') }}
),

rates as (
    select
        merged.subject_id,
        merged.event_time,
        {% if rule('trim_outliers') and rule('clip_label_rates') %}
            {{ within_limits('merged.rate', 'rules') }} as rate
        {% else %}
            merged.rate
        {% endif %}
    from {{ ref('merged_rates') }} as merged
    {% if rule('trim_outliers') and rule('clip_label_rates') %}
        inner join {{ ref('feature_rules') }} as rules on merged.feature_code = rules.code
    {% endif %}
    where merged.feature = 'Regular Insulin rate'
),

edges as (
    select
        subject_id,
        decision_id,
        true as is_opening,
        opens_at as edge
    from windows
    union all
    select
        subject_id,
        decision_id,
        false as is_opening,
        closes_at as edge
    from windows
),

latest_changes as (
    {{ latest_before('edges', 'edge', ['decision_id', 'is_opening'], 'rates', 'event_time') }}
),

edge_rates as (
    select
        latest_changes.decision_id,
        max(rates.rate) filter (where latest_changes.is_opening) as old_rate,
        max(rates.rate) filter (where not latest_changes.is_opening) as new_rate
    from latest_changes
    inner join rates on latest_changes.subject_id = rates.subject_id and latest_changes.latest_time = rates.event_time
    group by latest_changes.decision_id
),

in_doubt as (
    select distinct windows.decision_id
    from windows
    inner join {{ ref('int_unknown_insulin') }} as gaps
        on
            windows.subject_id = gaps.subject_id
            and windows.closes_at > gaps.starts_at
            and windows.opens_at <= gaps.ends_at
)

select
    windows.decision_id,
    windows.subject_id,
    windows.episode_id,
    windows.decision_time,
    windows.glucose_mg_dl,
    windows.follows_first_infusion,
    -- Before a patient's first infusion the rate is 0.
    case when in_doubt.decision_id is null then {{ round_rate('coalesce(edge_rates.old_rate, 0)') }} end as old_rate,
    case when in_doubt.decision_id is null then {{ round_rate('coalesce(edge_rates.new_rate, 0)') }} end as new_rate
from windows
left join edge_rates on windows.decision_id = edge_rates.decision_id
left join in_doubt on windows.decision_id = in_doubt.decision_id
