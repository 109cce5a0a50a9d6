-- One row per limit of the design that only the source rows can count.
with rates as (
    select
        subject_id,
        event_time,
        {{ round_rate('rate') }} as rate,
        {{ round_rate('lag(rate, 1, 0) over (partition by subject_id order by event_time)') }} as rate_before
    from {{ ref('merged_rates') }}
    where
        feature = 'Regular Insulin rate'
        and subject_id in (select cohort.subject_id from {{ ref('cohort') }} as cohort)
),

changes as (
    select * from rates
    where abs({{ round_rate('rate - rate_before') }}) >= {{ rule('min_rate_change') }}
),

windows as (
    select * from {{ ref('decision_windows') }}
),

answers as (
    {{ rows_in_windows('changes', ['rate'], 'windows') }}
),

placed as (
    select
        changes.rate,
        answers.decision_id is null as is_outside
    from changes
    left join answers on changes.subject_id = answers.subject_id and changes.event_time = answers.event_time
)

select
    'changes outside windows' as finding,
    count(*) filter (where is_outside) as cases,
    count(*) as out_of
from placed
union all
select
    'falls to zero outside windows' as finding,
    count(*) filter (where is_outside) as cases,
    count(*) as out_of
from placed
where rate = 0
union all
select
    'dropped changes that are decreases' as finding,
    count(*) filter (where rate_change < 0) as cases,
    count(*) as out_of
from {{ ref('int_action_labels') }}
where no_decision_reason = 'rate change is too large'
union all
select
    'boluses under the skin' as finding,
    count(*) filter (where doses.is_subcutaneous) as cases,
    count(*) as out_of
from {{ ref('core_doses') }} as doses
inner join {{ ref('int_features') }} as features on doses.feature_code = features.code
where features.feature in ('Regular Insulin bolus', 'Regular Insulin_SC bolus')
