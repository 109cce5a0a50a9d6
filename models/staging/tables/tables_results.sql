-- The results, by our names.
select
    people.subject_id,
    {{ our_name('results') }} as name,
    results.charted_at,
    results.known_at as stored_at,
    results.value,
    results.bound,
    results.unit,
    false as is_preferred_sample,
    cast(null as bigint) as source_item,
    cast(null as string) as left_out_reason
from {{ ref('stg_tables_measurements') }} as results
inner join {{ ref('tables_people') }} as people on results.patient_id = people.source_id
{{ join_names('results') }}
