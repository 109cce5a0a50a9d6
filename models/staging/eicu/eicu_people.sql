-- One row per patient.
select
    subject_id,
    uniquepid as source_id,
    min(gender) as sex,
    {{ agreed_sex('gender') }} as is_female,
    max(year(entered_at) - age) as birth_year,
    cast(min(hospitaldischargeyear) as string) as year_group,
    cast(null as timestamp) as dead_by
from {{ ref('eicu_visits') }}
group by subject_id, uniquepid
