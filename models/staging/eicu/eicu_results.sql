-- The results, by our known. A revised result repeats at one offset, and each version is known from its own time.
{% set same_reading_minutes = 10 %}

with labs as (
    select
        labs.*,
        known.concept,
        coalesce(labs.labmeasurenamesystem, known.usual_unit) as unit
    from {{ ref('stg_eicu_labs') }} as labs
    inner join {{ ref('eicu_labs') }} as known on labs.labname = known.labname
),

repeated as (
    select distinct
        nurses.patientunitstayid,
        nurses.nursingchartoffset,
        nurses.nursingchartvalue
    from {{ ref('stg_eicu_nurses_checks') }} as nurses
    inner join labs
        on
            nurses.patientunitstayid = labs.patientunitstayid
            and nurses.nursingchartvalue = labs.labresult
            and abs(nurses.nursingchartoffset - labs.labresultoffset) <= {{ same_reading_minutes }}
    where labs.concept = 'Bedside Glucose'
)

select
    visits.subject_id,
    labs.concept as name,
    {{ eicu_time('labs.labresultoffset') }} as charted_at,
    case when labs.concept != 'Bedside Glucose' then {{ eicu_time('labs.labresultrevisedoffset') }} end as stored_at,
    labs.labresult as value,
    labs.bound,
    labs.unit,
    rank() over (
        partition by labs.patientunitstayid, labs.concept, labs.labresultoffset
        order by labs.labresultrevisedoffset desc nulls last
    ) = 1 as is_preferred_sample,
    cast(null as bigint) as source_item,
    cast(null as string) as left_out_reason
from labs
inner join {{ ref('eicu_visits') }} as visits on labs.patientunitstayid = visits.patientunitstayid
union all
select
    visits.subject_id,
    'Bedside Glucose' as name,
    {{ eicu_time('nurses.nursingchartoffset') }} as charted_at,
    null as stored_at,
    nurses.nursingchartvalue as value,
    nurses.bound,
    'mg/dL' as unit,
    false as is_preferred_sample,
    null as source_item,
    case when repeated.patientunitstayid is not null then 'reading of nurseCharting is also in lab' end
        as left_out_reason
from {{ ref('stg_eicu_nurses_checks') }} as nurses
inner join {{ ref('eicu_visits') }} as visits on nurses.patientunitstayid = visits.patientunitstayid
left join repeated
    on
        nurses.patientunitstayid = repeated.patientunitstayid
        and nurses.nursingchartoffset = repeated.nursingchartoffset
        and nurses.nursingchartvalue = repeated.nursingchartvalue
