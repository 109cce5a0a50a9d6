-- One row per outcome, with what was observed under the clinicians in all patients.
{% set amounts = [
    'minutes_in_70_to_180', 'minutes_above_180', 'minutes_below_70', 'minutes_below_54', 'readings_below_70',
    'readings_below_54', 'glucose_mg_dl_minutes', 'insulin_units', 'checks', 'minutes', 'minutes_counted',
] %}

with by_episode as (
    {% for amount in amounts %}
        {{ 'union all' if not loop.first }}
        select
            '{{ amount }}' as amount,
            decisions.subject_id,
            sum({{ exact('steps.' ~ amount) }}) as total
        from {{ ref('step_outcomes') }} as steps
        inner join {{ ref('decisions') }} as decisions on steps.decision_id = decisions.decision_id
        group by decisions.subject_id, decisions.episode_id
    {% endfor %}
),

totals as (
    select
        amount,
        cast(sum(total) as double) as total,
        count(*) filter (where total > 0) as episodes,
        count(distinct subject_id) filter (where total > 0) as patients
    from by_episode
    group by amount
),

evaluated as (
    select count(*) as episodes from {{ ref('decisions') }}
    where is_evaluation_start
)

select
    definitions.place,
    definitions.outcome,
    case
        when definitions.per = 'episodes' then amounts.episodes / nullif(evaluated.episodes, 0)
        else definitions.factor * amounts.total / nullif(divisors.total, 0)
    end as value,
    amounts.patients
from {{ ref('outcome_definitions') }} as definitions
inner join totals as amounts on definitions.amount = amounts.amount
cross join evaluated
left join totals as divisors on definitions.per = divisors.amount
