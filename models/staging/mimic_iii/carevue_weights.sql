-- Fills core_weights.
select
    chart.subject_id,
    chart.icustay_id as stay_id,
    chart.charttime as weighed_at,
    chart.valuenum as weight_kg
from {{ ref('stg_carevue_chart') }} as chart
inner join {{ ref('carevue_items') }} as items on chart.itemid = items.itemid
where items.concept = 'Weight' and chart.valuenum is not null and not chart.is_error
