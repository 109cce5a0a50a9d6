-- One row per feature that has outlier limits: nearest-rank percentiles of the training patients' events.
with percentiles as (
    select
        code as feature_code,
        -- A rate has no lower limit, because any infusion may be stopped.
        case kind
            when 'measurement' then {{ rule('measurement_lower_percentile') }}
            when 'bolus' then {{ rule('bolus_lower_percentile') }}
        end as lower_percentile,
        case kind
            when 'measurement' then {{ rule('measurement_upper_percentile') }}
            when 'bolus' then {{ rule('bolus_upper_percentile') }}
            when 'rate' then {{ rule('rate_upper_percentile') }}
        end as upper_percentile
    from {{ ref('int_features') }}
    -- Extreme glucose readings are the events that matter most for safety.
    where {{ rule('trim_outliers') }} and ({{ rule('trim_glucose') }} or not {{ is_glucose('feature') }})
),

training_patients as (
    select subject_id from {{ ref('int_splits') }}
    where split = 'train'
),

value_counts as (
    select
        feature_code,
        raw_value,
        count(*) as events
    from {{ ref('int_raw_events') }}
    where subject_id in (select training_patients.subject_id from training_patients)
    group by feature_code, raw_value
),

ranked as (
    select
        feature_code,
        raw_value,
        sum(events) over (
            partition by feature_code order by raw_value rows between unbounded preceding and current row
        ) as events_up_to_here,
        sum(events) over (partition by feature_code) as all_events
    from value_counts
)

select
    ranked.feature_code,
    min(ranked.raw_value) filter (
        where ranked.events_up_to_here * 100 >= percentiles.lower_percentile * ranked.all_events
    ) as lower_limit,
    min(ranked.raw_value) filter (
        where ranked.events_up_to_here * 100 >= percentiles.upper_percentile * ranked.all_events
    ) as upper_limit
from ranked
inner join percentiles on ranked.feature_code = percentiles.feature_code
group by ranked.feature_code
