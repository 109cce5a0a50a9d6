-- One row per bedside record of a prescribed steroid, whether or not the dose was given.
with source_rows as (
    {{ read_source(source('mimic', 'emar')) }}
),

steroid_orders as (
    select pharmacy_id from {{ ref('stg_prescriptions') }}
    where pharmacy_id is not null
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_text('emar_id') }} as emar_id,
    {{ as_whole_number('pharmacy_id', required=true) }} as pharmacy_id,
    {{ as_time('charttime', required=true) }} as charttime,
    {{ as_text('event_txt') }} as event_txt
from source_rows
where
    {{ as_text('pharmacy_id') }} is not null
    and {{ may_be_among('pharmacy_id', 'select steroid_orders.pharmacy_id from steroid_orders') }}
    and {{ may_be_insulin_patient() }}
