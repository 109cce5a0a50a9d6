-- The infusions, by our names.
select
    people.subject_id,
    {{ our_name('infusions') }} as name,
    infusions.charted_at,
    infusions.end_time as ends_at,
    infusions.rate,
    infusions.unit,
    cast(null as string) as place_in_source,
    cast(null as string) as left_out_reason
from {{ ref('stg_tables_infusions') }} as infusions
inner join {{ ref('tables_people') }} as people on infusions.patient_id = people.source_id
{{ join_names('infusions') }}
