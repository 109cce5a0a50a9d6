-- Fills core_stays. A stay with no end goes on.
select
    subject_id,
    stay_id as admission_id,
    stay_id,
    care_unit,
    start_time as entered_at,
    coalesce(
        end_time,
        lead(start_time) over (partition by subject_id order by start_time, stay_id),
        {{ add_minutes('start_time', 365 * 24 * 60) }}
    ) as left_at,
    site,
    age_years
from {{ ref('tables_visits') }}
