-- One row per record of a wanted drug for a patient who was given insulin, with
-- any reason why it says nothing of the rate.
-- noqa: disable=AM04
{% set is_marked = is_one_of("replace(inputs.stopped, chr(39), '')", ['Stopped', 'D/Cd']) %}

with marked as (
    select
        inputs.*,
        items.concept,
        visits.left_out_reason as stays_reason,
        -- A row that is marked as stopped often repeats the rate that ran until then.
        case when {{ is_marked }} then 0 else inputs.rate end as running_rate
    from {{ ref('stg_carevue_inputs') }} as inputs
    inner join {{ ref('carevue_items') }} as items on inputs.itemid = items.itemid
    left join {{ ref('carevue_visits') }} as visits on inputs.icustay_id = visits.icustay_id
)

select
    *,
    case
        when stays_reason is not null then stays_reason
        -- Its route is `Intravenous Push`, but it is no bolus.
        when running_rate is null then 'row is the total of the past hour, and no rate'
        when running_rate = 0 and max(running_rate) over (partition by subject_id, concept, charttime) > 0
            then 'order was stopped as another went on'
    end as left_out_reason
from marked
where subject_id in (
    select given.subject_id from marked as given
    where given.concept = 'Regular Insulin'
)
