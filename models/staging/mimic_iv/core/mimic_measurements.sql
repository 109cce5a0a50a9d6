-- Fills core_measurements from chartevents.
-- depends_on: {{ ref('stg_source_checks') }}
with chart_items as (
    select
        items.itemid,
        items.concept,
        items.value_factor,
        items.value_divisor,
        features.code as feature_code,
        {{ is_glucose('items.concept') }} as is_glucose,
        items.concept in (select units.feature from {{ ref('charted_units') }} as units) as has_listed_units
    from {{ ref('mimic_items') }} as items
    left join {{ ref('int_features') }} as features
        on items.concept = features.feature and features.kind = 'measurement'
    where items.source = 'chartevents'
),

converted as (
    select
        chart_items.*,
        charted.subject_id,
        charted.charttime,
        charted.storetime,
        charted.valuenum,
        chart_items.has_listed_units and charted.valueuom is not null and units.factor is null as has_unknown_unit,
        -- Rounding undoes the error of a change of unit, which would put 70 mg/dL under 70.
        case when units.factor != 1 then round(charted.valuenum * units.factor, 6) else charted.valuenum end
            as charted_value
    from {{ ref('stg_chart_events') }} as charted
    inner join chart_items on charted.itemid = chart_items.itemid
    left join {{ ref('mimic_unit_factors') }} as units
        on chart_items.concept = units.feature and {{ keyword('charted.valueuom') }} = units.unit
)

select
    subject_id,
    feature_code,
    charttime as charted_at,
    storetime as stored_at,
    charted_value * value_factor / value_divisor as value,
    case when is_glucose then charted_value end as glucose_mg_dl,
    itemid = {{ rule('preferred_glucose_itemid') }} as is_preferred_sample,
    itemid as source_item,
    case
        when feature_code is null then 'no feature of this kind'
        when charttime is null then 'no time'
        when not {{ is_finite('valuenum') }} then 'value is missing or not a finite number'
        when valuenum = {{ rule('missing_value_marker') }} then 'value is the marker for no result'
        when has_unknown_unit and {{ rule('drop_unknown_units') }} then 'unit is not recognised'
    end as left_out_reason,
    cast(null as string) as bound
from converted
