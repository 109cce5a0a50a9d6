-- One row per source row that belongs to nobody.
{% for table in ['stays', 'measurements', 'infusions', 'doses'] %}
    select
        '{{ table }}' as source_table,
        'patient_id is not recognised' as reason
    from {{ ref('stg_tables_' ~ table) }}
    where patient_id not in (select people.source_id from {{ ref('tables_people') }} as people)
    union all
{% endfor %}
select
    'diagnoses' as source_table,
    'stay_id is not recognised' as reason
from {{ ref('stg_tables_diagnoses') }} as diagnoses
left join {{ ref('tables_visits') }} as visits
    on diagnoses.patient_id = visits.source_patient_id and diagnoses.stay_id = visits.source_stay_id
where visits.stay_id is null
