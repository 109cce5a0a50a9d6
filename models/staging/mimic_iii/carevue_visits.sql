-- One row per ICU stay, with the patient's age in it and any reason why it is left out.
-- noqa: disable=AM04
with aged as (
    select
        stays.*,
        -- An age over 89 appears as about 300, and becomes the 91 that MIMIC-IV writes.
        cast(floor({{ minutes_between('patients.dob', 'stays.intime') }} / 525960) as bigint) as charted_age
    from {{ ref('stg_carevue_stays') }} as stays
    left join {{ ref('stg_carevue_patients') }} as patients on stays.subject_id = patients.subject_id
)

select
    *,
    case when charted_age > 120 then 91 else charted_age end as age_years,
    case
        when {{ is_one_of('dbsource', ['metavision']) }} then 'stay is of MetaVision, and so is in MIMIC-IV too'
        when charted_age < 15 then 'stay is of a newborn or a child'
    end as left_out_reason
from aged
