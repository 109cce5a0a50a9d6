{{ config(materialized='table') }}

-- One row per decision, with the reward that the var `reward` chooses. A step that was cut short has none.
{% set points = 24 %}
{% set is_hourly = rule('reward') in ('magni_per_hour', 'guideline_band') %}

with steps as (
    select
        transitions.*,
        transitions.is_terminal and endings.end_reason = 'death' as ends_in_death,
        {{ is_alive('patients.death_time', 'transitions.last_decision_time', 28, 'endings.followed_until') }}
            as alive_28d_after_episode
    from {{ ref('int_transitions') }} as transitions
    inner join {{ ref('int_episode_endings') }} as endings on transitions.episode_id = endings.episode_id
    inner join {{ ref('int_patients') }} as patients on transitions.subject_id = patients.subject_id
    where not transitions.is_truncated
){{ ',' if is_hourly }}

{% if is_hourly %}
    shares as (
        {% for point in range(points) %}
            {{ 'union all' if not loop.first }}
            select cast({{ point }} + 0.5 as double) / {{ points }} as share_of_gap
        {% endfor %}
    ),

    -- A long gap says little about what happened in it, so only its first hours count.
    counted as (
        select
            *,
            least(sojourn_minutes, {{ rule('max_rewarded_hours') }} * 60) as counted_minutes
        from steps
    ),

    interpolated as (
        select
            counted.decision_id,
            counted.ends_in_death,
            counted.is_terminal,
            counted.counted_minutes,
            counted.glucose_mg_dl + (counted.next_glucose_mg_dl - counted.glucose_mg_dl)
            * shares.share_of_gap * counted.counted_minutes / counted.sojourn_minutes as glucose_mg_dl
        from counted
        cross join shares
    )

    select
        decision_id,
        case
            -- Were death to earn 0, it would beat living on with bad glucose.
            when ends_in_death
                then {{ rule('death_counts_hours') }} * least(
                    {{ hourly_reward(rule('min_glucose_mg_dl')) }}, {{ hourly_reward(rule('max_glucose_mg_dl')) }}
                )
            when is_terminal then 0
            else cast(sum({{ exact(hourly_reward('glucose_mg_dl')) }}) as double) / {{ points }} * counted_minutes / 60
        end as reward
    from interpolated
    group by decision_id, ends_in_death, is_terminal, counted_minutes
{% else %}
    select
        decision_id,
        {% if rule('reward') == 'magni' %}
            case when is_terminal then 0 else {{ magni_reward('next_glucose_mg_dl') }} end
        {% elif rule('reward') == 'survival_28d' %}
            cast(cast(is_terminal and alive_28d_after_episode as int) as double)
        {% else %}
            -- An expression of the next glucose is null at the last decision. try_cast keeps values out of errors.
            coalesce(try_cast(({{ rule('reward') }}) as double), case when is_terminal then 0 end)
        {% endif %} as reward
    from steps
{% endif %}
