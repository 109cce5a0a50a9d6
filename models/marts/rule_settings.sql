-- One row per var, with the value that this warehouse was built with.
-- The simulator runs this without a warehouse, so it may use only seeds, vars and plain macros.
select
    'rules' as name,
    '{{ var("rules") }}' as value
union all
select
    'insulin_itemid' as name,
    '{{ var("insulin_itemid") }}' as value
union all
select
    'reward_is_discounted' as name,
    '{{ (rule("reward") != "survival_28d") | string | lower }}' as value
{% for name in var('presets')['default'] %}
    {% set value = rule(name) %}
    union all
    select
        '{{ name }}' as name,
        '{{ value | replace("'", "''") if value is string else value | string | lower }}' as value  -- noqa: LT05
{% endfor %}
