-- One row per part of a steroid administration (a tablet or a vial), with its dose if that is a number.
select
    subject_id,
    emar_id,
    parent_field_ordinal,
    -- A part can be listed twice. Doses can be text: '___' where de-identified, or a range such as '1-2'.
    max({{ exact('dose_given') }}) as dose_mg,
    count({{ exact('dose_given') }}) as numeric_rows,
    count(dose_given) - count({{ exact('dose_given') }}) as text_rows
from {{ ref('stg_emar_details') }}
where emar_id in (select records.emar_id from {{ ref('int_steroid_records') }} as records)
group by subject_id, emar_id, parent_field_ordinal
