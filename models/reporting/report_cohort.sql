-- One row per line of the paper's counts and Table 1. A patient counts once, as at the first episode.
{% set has_survival = 28 in rule('survival_days') %}

with patients as (
    select * from (
        select
            *,
            row_number() over (partition by subject_id order by first_decision_time) as episode_number
        from {{ ref('episodes') }}
    ) as numbered
    where episode_number = 1
),

{% if has_survival %}
    followed as (
        select alive_28d from {{ ref('decisions') }}
        qualify row_number() over (partition by subject_id order by decision_time desc) = 1 and alive_28d is not null
    ),
{% endif %}

-- Without an admission its type and the ethnicity are unknown, and a run may have no diagnoses at all.
traits as (
    select
        'Sex' as section,
        case is_female when true then 'Female' when false then 'Male' end as measure
    from patients
    union all
    select
        'Admission' as section,
        case when is_elective then 'Elective' else 'Emergency' end as measure
    from patients
    where hadm_id is not null and is_elective is not null
    union all
    select
        'Ethnicity' as section,
        case when hadm_id is null then 'Other / Unknown' else ethnicity end as measure
    from patients
    where (select count(admitted.hadm_id) from patients as admitted) > 0
    union all
    select
        'Comorbidity' as section,
        comorbidities.comorbidity as measure
    from patients
    inner join {{ ref('comorbidities') }} as comorbidities on patients.episode_id = comorbidities.episode_id
    {% if has_survival %}
        union all
        select
            'Outcome' as section,
            case when alive_28d then 'Alive at 28 days' else 'Dead' end as measure
        from followed
        -- Those whose follow-up ends early are nearly all survivors, so a share of the others would mislead.
        where (select count(known.alive_28d) from followed as known) = (select count(*) from patients)
    {% endif %}
),

counted as (
    select
        paper.place,
        count(*) filter (where traits.measure = paper.measure) as patients
    from {{ ref('paper_figures') }} as paper
    inner join traits on paper.section = traits.section
    group by paper.place
),

totals as (
    select
        count(*) as patients,
        count(hadm_id) filter (where is_elective is not null) as admitted_patients,
        count(hadm_id) filter (where has_diabetes is not null) as diagnosed_patients,
        avg(age_years) as age_years,
        avg(weight_kg) as weight_kg
    from patients
),

sizes as (
    select
        count(*) as episodes,
        sum(decisions) as decisions
    from {{ ref('episodes') }}
)

{% set out_of -%}
    case paper.section
        when 'Admission' then totals.admitted_patients
        when 'Comorbidity' then totals.diagnosed_patients
        else totals.patients
    end
{%- endset %}

select
    paper.place,
    paper.paper_table,
    paper.section,
    paper.measure,
    cast(case paper.measure
        when 'Patients' then totals.patients
        when 'Episodes' then sizes.episodes
        when 'Decisions' then sizes.decisions
        when 'Age (years)' then totals.age_years
        when 'Weight (kg)' then totals.weight_kg
        else 100 * counted.patients / nullif({{ out_of }}, 0)
    end as double) as value,
    counted.patients,
    {{ out_of }} as out_of,
    paper.value as paper_value,
    paper.tolerance
from {{ ref('paper_figures') }} as paper
cross join totals
cross join sizes
left join counted on paper.place = counted.place
where paper.paper_table in ('counts', '1')
