{{ config(materialized='table') }}

-- One row per span in which an infusion ran at one rate, or at an unknown one. This is the rule for rates that are
-- charted as points: each holds until the next, for at most `max_carry_hours`, and then the rate is unknown.
{% set carry_minutes = (rule('max_carry_hours') * 60) | round | int %}
{% set by_time = 'partition by subject_id, feature_code order by starts_at' %}

with records as (
    select * from {{ ref('named_rate_records') }}
    where feature_code is not null and stay_id is not null
),

-- A record that cannot be read, or that another of the same instant contradicts, leaves the rate unknown. But a
-- drug other than insulin is often charted in two units at once. A row with an end takes over from the last point.
instants as (
    select
        subject_id,
        feature_code,
        charted_at,
        min(admission_id) as admission_id,
        min(stay_id) as stay_id,
        case
            when count(ends_at) = count(*) then 0
            when bool_or(ends_at is null and rate is null) and (bool_or(is_insulin) or min(rate) = 0) then null
            when min(rate) filter (where ends_at is null) = max(rate) filter (where ends_at is null)
                then min(rate) filter (where ends_at is null)
        end as rate
    from records
    group by subject_id, feature_code, charted_at
),

points as (
    select
        subject_id,
        feature_code,
        date_trunc('minute', charted_at) as starts_at,
        admission_id,
        stay_id,
        rate
    from instants
    qualify row_number() over (
        partition by subject_id, feature_code, date_trunc('minute', charted_at) order by charted_at desc
    ) = 1
),

carried as (
    select
        *,
        {{ add_minutes('starts_at', carry_minutes) }} as lapses_at,
        lead(starts_at) over ({{ by_time }}) as next_at
    from points
),

with_lapses as (
    select * from points
    union all
    select
        subject_id,
        feature_code,
        lapses_at as starts_at,
        admission_id,
        stay_id,
        null as rate
    from carried
    where rate > 0 and coalesce(next_at > lapses_at, true)
),

-- A repeat of the same rate is no event. Unknown time begins anew, since a new admission may have ended the last.
changes as (
    select * from with_lapses
    qualify rate is null or rate is distinct from lag(rate, 1, 0) over ({{ by_time }})
),

spans as (
    select
        *,
        lead(starts_at) over ({{ by_time }}) as ends_at
    from changes
    union all
    select
        subject_id,
        feature_code,
        date_trunc('minute', charted_at) as starts_at,
        admission_id,
        stay_id,
        rate,
        date_trunc('minute', ends_at) as ends_at
    from records
    where date_trunc('minute', ends_at) > date_trunc('minute', charted_at)
)

select distinct
    subject_id,
    admission_id,
    stay_id,
    feature_code,
    starts_at,
    ends_at,
    rate
from spans
where rate is distinct from 0
