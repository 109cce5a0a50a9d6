{{ config(materialized='table') }}

-- One row per row of the source's results, in its feature's unit or with the reason why it cannot be.
with converted as (
    select
        results.*,
        features.feature_code,
        units.factor is not null as has_unit,
        results.value * units.factor / units.divisor as converted_value,
        -- Rounding undoes the error of a change of unit, which would put 70 mg/dL under 70.
        case
            when {{ is_glucose('features.feature') }}
                then round(results.value * units.factor * ({{ mg_dl_per_mmol_l() }} / units.divisor), 6)
        end as glucose_mg_dl
    from {{ ref(source_prefix() ~ '_results') }} as results
    left join {{ ref('named_features') }} as features
        on {{ keyword('results.name') }} = features.name_key and features.kind = 'measurement'
    left join {{ ref('named_units') }} as units
        on features.feature = units.feature and coalesce({{ keyword('results.unit') }}, '') = units.unit
)

select
    subject_id,
    name,
    unit,
    feature_code,
    charted_at,
    stored_at,
    converted_value as value,
    glucose_mg_dl,
    is_preferred_sample,
    source_item,
    bound,
    case
        when left_out_reason is not null then left_out_reason
        when feature_code is null then 'name is not recognised'
        when not {{ is_finite('value') }} then 'value is missing or not a finite number'
        when not has_unit then 'unit is not recognised'
    end as left_out_reason
from converted
