-- Python looks a feature up by its place in the list, and an item listed twice would give each of its events twice.
select 'features' as seed
from {{ ref('int_features') }}
having
    min(code) != 0
    or max(code) + 1 != count(*)
    or count(distinct code) != count(*)
    or count(distinct feature) != count(*)
    or count(*) filter (where kind in ('measurement', 'rate', 'bolus', 'static')) != count(*)
union all
select 'items' as seed
from {{ ref('int_items') }}
having
    count(distinct itemid) != count(*)
    or count(*) filter (where source = 'inputevents' or (source = 'chartevents' and value_factor * value_divisor > 0))
    != count(*)
