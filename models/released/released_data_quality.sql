{{ config(enabled=var('importing', false)) }}

-- Stands for `data_quality`: what the import left out or changed.
with left_out as (
    select distinct
        sightings.subject_id,
        sightings.event_time,
        sightings.code,
        sightings.value,
        case
            when features.feature is null then 'no feature named ' || named.feature
            else 'value is missing or not a finite number'
        end as reason
    from {{ source('released', 'raw_sightings') }} as sightings
    inner join {{ source('released', 'raw_features') }} as named on sightings.code = named.code
    left join {{ ref('int_feature_visibility') }} as features on named.feature = features.feature
    where features.feature is null or not {{ is_finite('sightings.value') }}
),

findings as (
    select
        reason,
        'left out' as effect
    from left_out
    union all
    select
        'the rates give another action than the files name' as reason,
        'labelled from the rates' as effect
    from {{ ref('released_decisions') }} as decisions
    inner join {{ source('released', 'raw_decisions') }} as files
        on decisions.subject_id = files.subject_id and decisions.decision_time = files.labeltime
    where (decisions.action = 'change') != files.insulin_change or (decisions.action = 'stop') != files.insulin_stop
)

select
    'all_data' as source_table,
    reason,
    effect,
    count(*) as rows
from findings
group by all
