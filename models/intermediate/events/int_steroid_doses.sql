{{ config(materialized='table') }}

-- One row per distinct record of a steroid on the medication chart: its dose, or why it is no event.
with prescribed as (
    -- One order can have several prescription rows (the drug and its diluent), which must not multiply the dose.
    select
        prescriptions.subject_id,
        prescriptions.pharmacy_id,
        min(features.code) as feature_code
    from {{ ref('stg_prescriptions') }} as prescriptions
    inner join {{ ref('steroids') }} as steroids on lower(trim(prescriptions.drug)) = steroids.drug
    inner join {{ ref('features') }} as features
        on features.feature = steroids.concept || case upper(trim(prescriptions.route))
            when 'IV' then '_IV bolus'
            when 'PO' then '_PO_or_NG bolus'
            when 'PO/NG' then '_PO_or_NG bolus'
        end
    group by prescriptions.subject_id, prescriptions.pharmacy_id
),

administrations as (
    select
        subject_id,
        emar_id,
        pharmacy_id,
        charttime,
        event_txt,
        count(*) as source_rows
    from {{ ref('stg_emar') }}
    group by all
),

doses as (
    select
        subject_id,
        emar_id,
        cast(sum(dose_mg) as double) as dose_mg
    from {{ ref('int_steroid_dose_parts') }}
    group by subject_id, emar_id
)

select
    administrations.subject_id,
    administrations.emar_id,
    prescribed.feature_code,
    administrations.charttime as event_time,
    doses.dose_mg as raw_value,
    administrations.source_rows,
    case
        when coalesce(administrations.event_txt, '') != 'Administered' then 'not administered'
        when prescribed.feature_code is null then 'no feature for this route'
        when administrations.charttime is null then 'no time'
        when doses.dose_mg is null or doses.dose_mg <= 0 then 'no numeric dose above 0'
    end as left_out_reason
from administrations
left join prescribed
    on administrations.subject_id = prescribed.subject_id and administrations.pharmacy_id = prescribed.pharmacy_id
left join doses on administrations.subject_id = doses.subject_id and administrations.emar_id = doses.emar_id
