-- One row per var, with the value that this warehouse was built with.
-- The simulator runs this without a warehouse, so it may use only seeds, vars and plain macros.
select
    'rules' as name,
    '{{ var("rules") }}' as value
union all
select
    'source' as name,
    '{{ var("source") }}' as value
union all
select
    'insulin_itemid' as name,
    '{{ var("insulin_itemid") }}' as value
union all
select
    'wards' as name,
    '{{ var("wards") | string | lower }}' as value
union all
select
    'reward_is_discounted' as name,
    '{{ (rule("reward") != "survival_28d") | string | lower }}' as value
union all
-- Differential privacy needs a patient's rows of domain_icu to depend on nobody else. A subquery could read anyone's.
{% set condition = rule('episode_filter') | lower %}
{% set may_have_subquery = 'select' in condition or 'from' in condition or 'table' in condition %}
select
    'patients_are_independent' as name,
    '{{ (not (outliers_touch_labels() or may_have_subquery)) | string | lower }}' as value
{% for name in var('presets')['default'] %}
    {% set value = rule(name) %}
    union all
    select
        '{{ name }}' as name,
        {{ quoted_text(value if value is string else value | string | lower) }} as value  -- noqa: LT05
{% endfor %}
