-- The infusions, by our names.
select
    visits.subject_id,
    infusions.concept as name,
    {{ eicu_time('infusions.infusionoffset') }} as charted_at,
    cast(null as timestamp) as ends_at,
    infusions.drugrate as rate,
    infusions.unit,
    concat('stay ', cast(visits.patientunitstayid as string), ', offset ', cast(infusions.infusionoffset as string))
        as place_in_source,
    case when infusions.is_in_doubt then 'stay has insulin that is not charted in units' end as left_out_reason
from {{ ref('eicu_infusions') }} as infusions
inner join {{ ref('eicu_visits') }} as visits on infusions.patientunitstayid = visits.patientunitstayid
