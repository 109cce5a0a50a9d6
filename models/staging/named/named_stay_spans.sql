-- One row per ICU stay, with the span of time that is put down to it, and its first plausible weight.
with weights as (
    select
        stay_id,
        min_by(weight_kg, weighed_at) as weight_kg
    from (
        select
            stay_id,
            weighed_at,
            min(weight_kg) as weight_kg
        from {{ ref('core_weights') }}
        where weight_kg between {{ rule('min_weight_kg') }} and {{ rule('max_weight_kg') }}
        group by stay_id, weighed_at
    ) as plausible
    group by stay_id
),

stays as (
    select
        *,
        -- Between two stays, a record belongs to the nearer.
        {{ add_minutes(
            'entered_at',
            '-greatest(cast(floor(%s / 2) as int), 0)' % minutes_between('lag(left_at) over by_time', 'entered_at')
        ) }} as spans_from,
        row_number() over by_time = 1 as is_first
    from {{ ref('core_stays') }}
    window by_time as (partition by subject_id order by entered_at, stay_id)
)

select
    stays.subject_id,
    stays.admission_id,
    stays.stay_id,
    weights.weight_kg,
    case when stays.is_first then timestamp '1000-01-01 00:00:00' else stays.spans_from end as spans_from,
    lead(stays.spans_from, 1, timestamp '9000-01-01 00:00:00') over (
        partition by stays.subject_id order by stays.entered_at, stays.stay_id
    ) as spans_until
from stays
left join weights on stays.stay_id = weights.stay_id
