-- For one batch of states: each distinct entry, by how many times one state lists it, with the first state that does.
with entries as (
    select
        batch.subject_id,
        cast(batch.labeltime as timestamp) as decision_time,
        unnest(batch.feature) as code,
        unnest(batch.time) as minutes_ago,
        unnest(batch.value) as value
    from batch
),

listed as (
    select
        *,
        count(*) as copies
    from entries
    where minutes_ago >= 0
    group by all
)

select
    subject_id,
    cast(code as int) as code,
    decision_time - to_minutes(cast(minutes_ago as bigint)) as event_time,
    cast(value as double) as value,
    -- Static entries and active infusions are listed at 0 minutes, so those entries are kept apart.
    minutes_ago = 0 as is_current,
    copies,
    min(decision_time) as first_seen_at
from listed
group by all
