{{ config(materialized='table') }}

-- One row per row of the source's infusions, with its rate in its feature's unit or the reason why it has none.
{% set unit = "replace(%s, 'per', '/')" % keyword('records.unit') %}
{% set amount_and_time = "replace(%s, '/kg', '')" % unit %}

with converted as (
    select
        records.*,
        features.feature_code,
        coalesce(features.feature = 'Regular Insulin rate', false) as is_insulin,
        stays.admission_id,
        stays.stay_id,
        case when {{ unit }} like '%/kg%' then stays.weight_kg else 1 end as per_kg_factor,
        units.size / features.unit_size * case
            when split_part({{ amount_and_time }}, '/', 3) != '' then null
            when split_part({{ amount_and_time }}, '/', 2) in ('h', 'hr', 'hour') then 1
            when split_part({{ amount_and_time }}, '/', 2) in ('min', 'minute') then 60
        end as unit_factor
    from {{ ref(source_prefix() ~ '_rates') }} as records
    left join {{ ref('named_features') }} as features
        on {{ keyword('records.name') }} = features.name_key and features.kind = 'rate'
    left join {{ ref('units') }} as units
        on
            split_part({{ amount_and_time }}, '/', 1) = units.unit
            and features.quantity = units.quantity
            and (units.only_for_concept is null or features.feature = concat(units.only_for_concept, ' rate'))
    left join {{ ref('named_stay_spans') }} as stays
        on
            records.subject_id = stays.subject_id
            and records.charted_at >= stays.spans_from
            and records.charted_at < stays.spans_until
),

judged as (
    select
        *,
        case
            when left_out_reason is not null then left_out_reason
            when feature_code is null then 'name is not recognised'
            when stay_id is null then 'patient has no stay'
            when rate = 0 then null
            when ends_at <= charted_at then 'infusion ends when it starts, or before'
            when not ({{ is_finite('rate') }} and rate > 0) then 'rate is missing, negative or not a number'
            when unit_factor is null then 'unit is not recognised'
            when per_kg_factor is null then 'rate is per kg, and the stay has no weight'
        end as reason
    from converted
)

select
    subject_id,
    admission_id,
    stay_id,
    name,
    feature_code,
    is_insulin,
    charted_at,
    rate as charted_rate,
    unit,
    place_in_source,
    case when ends_at > charted_at then ends_at end as ends_at,
    case
        when reason is null then coalesce({{ rounded('rate * unit_factor * per_kg_factor', 9) }}, 0)
    end as rate,
    reason as left_out_reason
from judged
