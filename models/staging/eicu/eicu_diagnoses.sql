-- Fills core_diagnoses. A problem lists its codes of both versions between commas, and earlier diabetes gets a code.
with codes as (
    {% for place in range(1, 7) %}
        select
            patientunitstayid,
            trim(split_part(icd9code, ',', {{ place }})) as code
        from {{ ref('stg_eicu_problems') }}
        union all
    {% endfor %}
    select
        patientunitstayid,
        '250.00' as code
    from {{ ref('stg_eicu_diabetes') }}
)

select distinct
    visits.subject_id,
    visits.patienthealthsystemstayid as admission_id,
    cast(case when regexp_extract(codes.code, '^[A-UW-Z][0-9][0-9A-Z]([.]|$)', 0) != '' then 10 else 9 end as bigint)
        as icd_version,
    {{ without_dots('codes.code') }} as icd_code
from codes
inner join {{ ref('eicu_visits') }} as visits on codes.patientunitstayid = visits.patientunitstayid
where codes.code != ''
