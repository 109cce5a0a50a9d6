-- At which five test decisions is each policy's rate furthest from the clinicians'?
-- `titrant sql` supplies current_recommendations. It is no dbt model, since it is made after the build.
with ranked as (
    select
        advice.policy,
        decisions.decision_id,
        decisions.episode_id,
        decisions.glucose_mg_dl,
        decisions.old_rate,
        decisions.new_rate as clinicians_rate,
        advice.new_rate as policy_rate,
        decisions.next_glucose_mg_dl,
        row_number() over (
            partition by advice.policy
            order by abs(advice.new_rate - decisions.new_rate) desc, decisions.decision_id asc
        ) as place
    from {{ ref('decisions') }} as decisions
    inner join current_recommendations as advice on decisions.decision_id = advice.decision_id
    where decisions.split = 'test'
)

select * from ranked
where place <= 5
order by policy, place
