-- One row per patient. The source holds no time of death.
select
    subject_id,
    cast(subject_id as string) as source_id,
    min_by(is_female, checked_at) as is_female,
    'unknown' as anchor_year_group,
    cast(null as timestamp) as death_time
from {{ ref('int_prepared_checks') }}
group by subject_id
