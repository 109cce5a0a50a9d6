-- One row per episode. What the source cannot say is null, or 'unknown' where it is text.
with decided as (
    select
        episode_id,
        episode_number,
        subject_id,
        split,
        count(*) as decisions,
        min(checked_at) as first_decision_time,
        max(checked_at) as last_decision_time,
        min(age_years) as age_years,
        min_by(is_female, checked_at) as is_female,
        min_by(weight_kg, checked_at) as weight_kg
    from {{ ref('int_prepared_checks') }}
    group by all
)

select
    decided.* exclude (episode_number),  -- noqa: RF02
    described.admission_id as hadm_id,
    cast(null as bigint) as stay_id,
    {% for time in ['starts_at', 'ends_at', 'insulin_starts_at', 'insulin_ends_at'] %}
        cast(null as timestamp) as {{ time }},
    {% endfor %}
    'unknown' as end_reason,
    'unknown' as care_unit,
    cast(null as string) as site,
    'unknown' as anchor_year_group,
    coalesce(described.ethnicity, 'unknown') as ethnicity,
    described.is_elective,
    list_has_any(described.comorbidities, ['diabetes_uncomplicated', 'diabetes_complicated']) as has_diabetes,
    cast(null as boolean) as has_ketoacidosis_or_hyperosmolar_state
from decided
left join {{ ref('core_prepared_episodes') }} as described on decided.episode_number = described.episode_number
