-- One row per var, with the value that this warehouse was built with.
-- The simulator runs this without a warehouse, so it may use only seeds, vars and plain macros.
select
    'rules' as name,
    '{{ var("rules") }}' as value
union all
select
    'insulin_itemid' as name,
    '{{ var("insulin_itemid") }}' as value
{% for name in var('presets')['default'] %}
    union all
    select
        '{{ name }}' as name,
        '{{ rule(name) | string | lower }}' as value
{% endfor %}
