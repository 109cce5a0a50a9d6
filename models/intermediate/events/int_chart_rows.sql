-- One row per chartevents row of a wanted item, in its feature's unit, or with the reason why it is no event.
with chart_items as (
    select
        items.itemid,
        items.value_factor,
        items.value_divisor,
        features.code as feature_code,
        {{ is_glucose('items.concept') }} as is_glucose,
        items.concept = 'Bedside Glucose' as is_bedside_glucose
    from {{ ref('int_items') }} as items
    left join {{ ref('int_features') }} as features
        on items.concept = features.feature and features.kind = 'measurement'
    where items.source = 'chartevents'
)

select
    charted.subject_id,
    charted.itemid,
    charted.charttime as event_time,
    charted.storetime,
    chart_items.feature_code,
    chart_items.is_bedside_glucose,
    charted.valuenum as charted_value,
    charted.valuenum * chart_items.value_factor / chart_items.value_divisor as raw_value,
    case
        when chart_items.feature_code is null then 'no feature of this kind'
        when charted.charttime is null then 'no time'
        when not {{ is_finite('charted.valuenum') }} then 'value is missing or not a finite number'
        when charted.valuenum = {{ rule('missing_value_marker') }} then 'value is the marker for no result'
        when
            chart_items.is_glucose
            and charted.valuenum not between {{ rule('min_glucose_mg_dl') }} and {{ rule('max_glucose_mg_dl') }}
            then 'glucose outside the valid range'
    end as left_out_reason
from {{ ref('stg_chart_events') }} as charted
inner join chart_items on charted.itemid = chart_items.itemid
