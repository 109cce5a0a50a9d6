-- Counts of the core's records that are doubtful or incomplete, by core table and reason.
with drips as (
    select
        subject_id,
        starts_at < max(ends_at) over (
            partition by subject_id order by starts_at, ends_at rows between unbounded preceding and 1 preceding
        ) as overlaps_another
    from {{ ref('int_insulin_infusions') }}
),

stored_early as (
    select
        subject_id,
        event_time < charted_at as is_moved
    from {{ ref('int_chart_rows') }}
    where is_bedside_glucose and left_out_reason is null and stored_at < charted_at
),

{% set deaths, diagnoses = ref('int_death_records'), ref('core_diagnoses') %}
{# A core table, the reason, the effect, and the rows that have it. #}
{% set of_the_cohort = [
    ('infusions', 'insulin infusion overlaps another, and they are summed', 'kept', 'drips', 'overlaps_another'),
    ('measurements', 'check was stored before its chart time, so counts from then', 'kept', 'stored_early', 'is_moved'),
    ('measurements', 'check was stored before its chart time, which still counts', 'kept', 'stored_early', 'not is_moved'),
    ('patients', 'sex is not recognised, so is unknown', 'kept', ref('int_patients'), 'is_female is null'),
    ('patients', 'date of death is contradicted by other records', 'left out', deaths, "is_contradicted and kind = 'date'"),
    ('admissions', 'time of death is contradicted by other records', 'left out', deaths, "is_contradicted and kind = 'time'"),
    ('admissions', 'death has no usable time, so is placed at discharge', 'kept', ref('int_patients'), "death_record = 'discharge'"),
    (
        'diagnoses', 'no ICD code, or a version other than 9 and 10', 'left out',
        diagnoses, 'icd_code is null or coalesce(icd_version, 0) not in (9, 10)',
    ),
    (
        'diagnoses', 'ICD code is not recognised in its version', 'left out', diagnoses,
        "icd_version = 10 and left(icd_code, 1) <= '9' or icd_version = 9 and left(icd_code, 1) not in ('E', 'V') and icd_code >= 'A'",
    ),
] %}
findings as (
    {% for core_table, reason, effect, rows, condition in of_the_cohort %}
        select
            '{{ core_table }}' as core_table,
            '{{ reason }}' as reason,
            '{{ effect }}' as effect
        from {{ rows }}
        where ({{ condition }}) and subject_id in (select cohort.subject_id from {{ ref('cohort') }} as cohort)
        union all
    {% endfor %}
    {% for core_table, reason, complete in [
        (
            'doses', 'episode has no medication chart, so its steroids are unknown',
            ref('episodes') ~ ' inner join ' ~ ref('core_admissions') ~ ' on hadm_id = admission_id and has_medication_chart',
        ),
        (
            'diagnoses', 'episode has no diagnosis, so reads as having no diabetes',
            ref('episodes') ~ ' where has_diabetes is null or hadm_id in (select admission_id from ' ~ diagnoses ~ ')',
        ),
        (
            'infusions', 'episode has no weight, so a typical one is assumed',
            ref('int_decision_demographics') ~ ' where not is_weight_assumed',
        ),
    ] %}
        select
            '{{ core_table }}' as core_table,
            '{{ reason }}' as reason,
            'episode kept' as effect
        from {{ ref('episodes') }}
        where episode_id not in (select episode_id from {{ complete }})  -- noqa: RF02
        union all
    {% endfor %}
    select
        'patients' as core_table,
        'age is blank or impossible' as reason,
        'left out' as effect
    from {{ ref('core_patients') }}
    where birth_year is null
)

select
    core_table,
    reason,
    effect,
    count(*) as row_count
from findings
group by core_table, reason, effect
