-- One row per distinct record of a chosen steroid on the medication chart. Staging holds the other steroids too.
select
    subject_id,
    emar_id,
    pharmacy_id,
    charttime,
    event_txt,
    count(*) as source_rows
from {{ ref('stg_emar') }}
where pharmacy_id in (select orders.pharmacy_id from {{ ref('int_steroid_orders') }} as orders)
group by all
