-- One row per span in which a patient's insulin rate is unknown. Spans that overlap or touch are one.
{% set never = "timestamp '9000-01-01 00:00:00'" %}

with spans as (
    select
        rates.subject_id,
        rates.starts_at,
        coalesce(rates.ends_at, {{ never }}) as ends_at
    from {{ ref('core_unknown_rates') }} as rates
    inner join {{ ref('int_features') }} as features on rates.feature_code = features.code
    where features.feature = 'Regular Insulin rate'
),

ordered as (
    select
        *,
        max(ends_at) over (
            partition by subject_id order by starts_at, ends_at rows between unbounded preceding and 1 preceding
        ) as previous_end,
        max(ends_at) over (partition by subject_id) as last_end
    from spans
)

select
    subject_id,
    starts_at,
    coalesce(lead(previous_end) over (partition by subject_id order by starts_at), last_end) as ends_at
from ordered
where coalesce(previous_end < starts_at, true)
