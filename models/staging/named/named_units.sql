-- One row per measurement and unit that it can be read in, with what takes a value to its feature's unit.
-- noqa: disable=AM04
with items as (
    {{ seed_rows('items', extended=true) }}
),

as_charted as (
    select
        charted.feature,
        charted.unit,
        min(cast(items.value_factor as double)) as factor,
        min(cast(items.value_divisor as double)) as divisor
    from {{ ref('charted_units') }} as charted
    inner join items on charted.feature = items.concept
    group by charted.feature, charted.unit
),

others as (
    select
        feature,
        coalesce({{ keyword('unit') }}, '') as unit,
        cast(1 as double) as factor
    from {{ ref('int_features') }}
    where kind = 'measurement'
    union all
    select * from {{ ref('other_units') }}
)

select * from as_charted
union all
select
    others.*,
    1 as divisor
from others
left join as_charted on others.feature = as_charted.feature and others.unit = as_charted.unit
where as_charted.feature is null
