-- The doses, by our names.
select
    people.subject_id,
    {{ our_name('doses') }} as name,
    doses.given_at,
    doses.amount,
    doses.unit,
    doses.route
from {{ ref('stg_tables_doses') }} as doses
inner join {{ ref('tables_people') }} as people on doses.patient_id = people.source_id
{{ join_names('doses') }}
