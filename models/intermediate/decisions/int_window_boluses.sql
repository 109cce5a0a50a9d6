-- One row per check whose window holds an insulin bolus, with the total given.
with windows as (
    select * from {{ ref('decision_windows') }}
),

insulin_boluses as (
    select
        boluses.subject_id,
        boluses.event_time,
        boluses.raw_value
    from {{ ref('int_boluses') }} as boluses
    inner join {{ ref('int_features') }} as features on boluses.feature_code = features.code
    where features.feature in ('Regular Insulin bolus', 'Regular Insulin_SC bolus')
),

boluses_in_windows as (
    {{ rows_in_windows('insulin_boluses', ['raw_value'], 'windows') }}
)

select
    decision_id,
    cast(sum({{ exact('raw_value') }}) as double) as bolus_units
from boluses_in_windows
group by decision_id
