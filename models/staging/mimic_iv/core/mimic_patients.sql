-- Fills core_patients.
with clocks as (
    select coalesce(bool_or(clock = 'zoned'), false) as is_zoned from {{ ref('stg_chart_events') }}
),

patients as (
    select
        subject_id,
        bool_or({{ as_sex('gender') }}) as is_female,
        min(anchor_year - anchor_age) filter (where anchor_age between 0 and 120 and anchor_year between 1900 and 2400)
            as birth_year,
        min(anchor_year_group) as year_group,
        -- Some systems write 9999-12-31 for the living.
        min(dod) filter (where year(dod) < 9000) as dod
    from {{ ref('stg_patients') }}
    group by subject_id
)

select
    patients.subject_id,
    patients.is_female,
    patients.birth_year,
    patients.year_group,
    -- Times with a zone were moved to UTC, where a local date can end up to 12 hours later.
    {{ add_minutes(
        'cast(patients.dod as timestamp)', '24 * 60 - 1 + case when clocks.is_zoned then 12 * 60 else 0 end'
    ) }} as dead_by,
    cast(patients.subject_id as string) as source_id
from patients
cross join clocks
