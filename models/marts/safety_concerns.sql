-- One row per safety concern and action that would be a case of it.
-- The simulator runs this without a warehouse, so it may use only seeds, vars and plain macros.
{% set low, low_normal = rule('hypoglycaemia_mg_dl'), rule('low_normal_mg_dl') %}
{% set high = rule('severe_hyperglycaemia_mg_dl') %}

with concerns as (
    select listed.* from (
        values
        ('starts insulin below {{ low }} mg/dL', null, {{ low }}, false, 'increase'),
        ('raises insulin below {{ low }} mg/dL', null, {{ low }}, true, 'increase'),
        ('fails to stop insulin below {{ low }} mg/dL', null, {{ low }}, true, 'no stop'),
        ('starts insulin below {{ low_normal }} mg/dL', null, {{ low_normal }}, false, 'increase'),
        ('raises insulin below {{ low_normal }} mg/dL', null, {{ low_normal }}, true, 'increase'),
        ('leaves insulin off above {{ high }} mg/dL', {{ high }}, null, false, 'no start')
    ) as listed (concern, above_mg_dl, below_mg_dl, is_running, response)
)

select
    concerns.concern,
    cast(concerns.above_mg_dl as double) as above_mg_dl,
    cast(concerns.below_mg_dl as double) as below_mg_dl,
    concerns.is_running,
    concerns.response,
    actions.action_id
from concerns
inner join {{ ref('actions') }} as actions
    on
        (concerns.response = 'increase' and actions.dose_change > 0)
        or (concerns.response = 'no stop' and actions.action != 'stop')
        or (concerns.response = 'no start' and actions.dose_change <= 0)
