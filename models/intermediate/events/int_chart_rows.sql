-- One row per measurement, with when it happened, or the reason why it is no event.
with measurements as (
    select
        measurements.*,
        coalesce(features.feature = 'Bedside Glucose', false) as is_bedside_glucose,
        possible.lower_bound,
        possible.upper_bound
    from {{ ref('core_measurements') }} as measurements
    left join {{ ref('int_features') }} as features on measurements.feature_code = features.code
    left join {{ ref('possible_values') }} as possible on features.feature = possible.feature
)

select
    subject_id,
    source_item,
    charted_at,
    -- Nurses chart a check for the coming hour. It had happened by the time that it was stored.
    case
        when
            is_bedside_glucose
            and {{ minutes_between('stored_at', 'charted_at') }} between 1 and {{ rule('max_early_store_minutes') }}
            then stored_at
        else charted_at
    end as event_time,
    stored_at,
    feature_code,
    is_bedside_glucose,
    is_preferred_sample,
    glucose_mg_dl,
    bound,
    value as raw_value,
    case
        when left_out_reason is not null then left_out_reason
        when glucose_mg_dl not between {{ rule('min_glucose_mg_dl') }} and {{ rule('max_glucose_mg_dl') }}
            then 'glucose outside the valid range'
        when {{ rule('drop_impossible_values') }} and value not between lower_bound and upper_bound
            then 'value is physically impossible'
    end as left_out_reason
from measurements
