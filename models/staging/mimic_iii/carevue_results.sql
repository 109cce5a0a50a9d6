-- The results, by our names. Item 811 mixes laboratory and blood gas glucose, and nurses answer it as a check.
select
    chart.subject_id,
    items.concept as name,
    chart.charttime as charted_at,
    chart.storetime as stored_at,
    chart.valuenum as value,
    chart.bound,
    items.unit,
    false as is_preferred_sample,
    chart.itemid as source_item,
    case when chart.is_error then 'row is marked as an error' end as left_out_reason
from {{ ref('stg_carevue_chart') }} as chart
inner join {{ ref('carevue_items') }} as items on chart.itemid = items.itemid
where items.concept != 'Weight'
