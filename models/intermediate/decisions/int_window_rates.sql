-- One row per check, with the insulin rate just before its window opens and just before it closes.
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
        opens_at as edge
    from windows
    union all
    select
        subject_id,
        closes_at as edge
    from windows
),

latest_changes as (
    {{ latest_before('edges', 'edge', 'rates', 'event_time') }}
),

edge_rates as (
    select
        latest_changes.subject_id,
        latest_changes.moment as edge,
        {{ round_rate('coalesce(rates.rate, 0)') }} as rate
    from latest_changes
    left join rates on latest_changes.subject_id = rates.subject_id and latest_changes.latest_time = rates.event_time
)

select
    windows.decision_id,
    windows.subject_id,
    windows.episode_id,
    windows.decision_time,
    windows.glucose_mg_dl,
    windows.follows_first_infusion,
    at_open.rate as old_rate,
    at_close.rate as new_rate
from windows
inner join edge_rates as at_open on windows.subject_id = at_open.subject_id and windows.opens_at = at_open.edge
inner join edge_rates as at_close on windows.subject_id = at_close.subject_id and windows.closes_at = at_close.edge
