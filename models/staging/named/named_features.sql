-- One row per way of naming a feature: in full, or for an infusion or a dose without its last word.
-- noqa: disable=AM04
with features as (
    select
        features.code as feature_code,
        features.feature,
        features.kind,
        features.unit = 'given = 1' as ignores_amount,
        units.quantity,
        units.size as unit_size
    from {{ ref('int_features') }} as features
    left join {{ ref('units') }} as units on lower(replace(features.unit, '/h', '')) = units.unit
)

{% for name in ['feature', "regexp_replace(feature, ' (rate|bolus)$', '')"] %}
    {{ 'union distinct' if not loop.first }}
    select
        *,
        {{ keyword(name) }} as name_key
    from features
{% endfor %}
