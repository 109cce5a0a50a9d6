{{ config(materialized='table') }}

-- One row per distinct inputevents row and feature: a rate or a bolus in the feature's unit, or why it is neither.
with distinct_inputs as (
    select
        subject_id,
        hadm_id,
        stay_id,
        orderid,
        linkorderid,
        itemid,
        starttime,
        endtime,
        amount,
        amountuom,
        ordercategoryname,
        ordercategorydescription,
        statusdescription,
        patientweight,
        count(*) as copies
    from {{ ref('stg_input_events') }}
    where is_wanted_item
    group by all
),

converted as (
    select
        inputs.*,
        features.feature_code,
        features.is_rate,
        features.ignores_amount,
        features.is_first_feature,
        units.unit is not null as has_known_unit,
        inputs.amount * (units.size / features.unit_size) * features.amount_factor as converted_amount
    from distinct_inputs as inputs
    inner join {{ ref('int_input_features') }} as features
        on
            inputs.itemid = features.itemid
            and coalesce(inputs.ordercategorydescription in ('Continuous Med', 'Continuous IV'), false)
            = features.is_continuous
            and coalesce(inputs.ordercategoryname = '12-Parenteral Nutrition', false)
            = features.is_in_parenteral_nutrition
            and coalesce(inputs.ordercategoryname = '06-Insulin (Non IV)', false) = features.is_subcutaneous
    left join {{ ref('units') }} as units
        on
            lower(trim(inputs.amountuom)) = units.unit
            and features.quantity = units.quantity
            and features.concept = coalesce(units.only_for_concept, features.concept)
),

valued as (
    select
        *,
        case
            when ignores_amount then 1
            -- The source's own rate column mixes units (per kg, per minute), so the rate comes from the amount.
            when is_rate then converted_amount * 60 / nullif({{ minutes_between('starttime', 'endtime') }}, 0)
            else converted_amount
        end as raw_value
    from converted
)

select
    subject_id,
    hadm_id,
    stay_id,
    orderid,
    feature_code,
    is_rate,
    starttime,
    endtime,
    raw_value,
    -- A feed's row appears once per nutrient, but is counted once.
    case when is_first_feature then copies else 0 end as source_rows,
    case
        -- Paused, Stopped and ChangeDose/Rate rows were delivered. Only Rewritten rows were not.
        when statusdescription = 'Rewritten' then 'order was rewritten'
        when ordercategoryname = '15-Supplements' then 'oral supplement'
        when feature_code is null then 'no feature of this kind'
        when starttime is null then 'no time'
        when ignores_amount then null
        when endtime is null or endtime <= starttime then 'does not end after it starts'
        when amount is null or amount <= 0 then 'amount is missing or not above 0'
        when not has_known_unit then 'unit cannot be converted'
        when not {{ is_finite('raw_value') }} then 'amount is not a finite number'
    end as left_out_reason
from valued
