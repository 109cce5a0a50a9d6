{{ config(materialized='view') }}

-- One row per limit of the design that only the source rows can count.
select
    'dropped changes that are decreases' as finding,
    count(*) filter (where rate_change < 0) as cases,
    count(*) as out_of
from {{ ref('int_action_labels') }}
where no_decision_reason = 'rate change is too large'
union all
select
    'boluses under the skin' as finding,
    count(*) filter (where ordercategoryname = '06-Insulin (Non IV)') as cases,
    count(*) as out_of
from {{ ref('stg_input_events') }}
where
    itemid = {{ var('insulin_itemid') }}
    and coalesce(ordercategorydescription, '') not in ('Continuous Med', 'Continuous IV')
