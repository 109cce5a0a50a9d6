{{ config(enabled=not is_imported()) }}

-- One row per patient, infused feature and minute at which an infusion of it starts or ends, with the total rate.
-- The rate is null where it becomes unknown.
with infusions as (
    select
        subject_id,
        feature_code,
        starts_at,
        ends_at,
        {{ exact('rate') }} as rate
    from {{ ref('core_infusions') }}
    where subject_id in (select infused.subject_id from {{ ref('int_infused_patients') }} as infused)
),

gaps as (
    select * from {{ ref('core_unknown_rates') }}
    where subject_id in (select infused.subject_id from {{ ref('int_infused_patients') }} as infused)
),

steps as (
    {% for rows, time, rate_step, gap_step in [
        ('infusions', 'starts_at', 'rate', 0), ('infusions', 'ends_at', '-rate', 0),
        ('gaps', 'starts_at', 0, 1), ('gaps', 'ends_at', 0, -1),
    ] %}
        {{ 'union all' if not loop.first }}
        select
            subject_id,
            feature_code,
            {{ time }} as event_time,
            {{ rate_step }} as rate_step,
            {{ gap_step }} as gap_step
        from {{ rows }}
        where {{ time }} is not null
    {% endfor %}
),

running_totals as (
    select
        subject_id,
        feature_code,
        event_time,
        sum(sum(rate_step)) over so_far as rate,
        sum(sum(gap_step)) over so_far > 0 as is_unknown
    from steps
    group by subject_id, feature_code, event_time
    window so_far as (
        partition by subject_id, feature_code order by event_time rows between unbounded preceding and current row
    )
)

select
    running_totals.subject_id,
    running_totals.feature_code,
    features.feature,
    running_totals.event_time,
    case when not running_totals.is_unknown then cast(running_totals.rate as double) end as rate
from running_totals
inner join {{ ref('int_features') }} as features on running_totals.feature_code = features.code
