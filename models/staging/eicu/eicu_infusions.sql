-- One row per record of a wanted drug in an admission with insulin. The unit is in the name's last brackets.
-- noqa: disable=AM04
with records as (
    select
        infusions.*,
        case when infusions.is_insulin then 'Regular Insulin' else drugs.concept end as concept,
        nullif(regexp_extract(infusions.drugname, '[(]([^()]*)[)] *$', 1), '') as unit
    from {{ ref('stg_eicu_infusions') }} as infusions
    inner join {{ ref('stg_eicu_wanted_stays') }} as wanted on infusions.patientunitstayid = wanted.patientunitstayid
    left join {{ ref('eicu_drugs') }} as drugs on infusions.first_word = drugs.first_word
)

select
    *,
    -- Insulin in mL/h or with no unit is often a volume since the last entry, so such a stay's rates are all in doubt.
    is_insulin and bool_or(is_insulin and not coalesce(lower(unit) like 'unit%/%', false)) over (
        partition by patientunitstayid
    ) as is_in_doubt
from records
