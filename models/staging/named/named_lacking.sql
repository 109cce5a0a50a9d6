-- Fills core_lacking. A feature that no patient on insulin ever has is taken as not recorded, and not as never given.
with recorded as (
    {% for model in ['named_results', 'named_rate_records', 'named_dose_records'] %}
        {{ 'union all' if not loop.first }}
        select distinct feature_code from {{ ref(model) }}
        where left_out_reason is null
    {% endfor %}
),

lacking_features as (
    select * from {{ ref('int_features') }}
    where kind != 'static' and code not in (select recorded.feature_code from recorded)
)

select
    'feature' as kind,
    feature as name
from lacking_features
union all
select
    'fact' as kind,
    'insulin by injection, so the insulin a day is that of the infusion alone' as name
from lacking_features
having
    count(*) filter (where feature like '%Insulin% bolus')
    = (select count(*) filter (where known.feature like '%Insulin% bolus') from {{ ref('int_features') }} as known)
union all
select
    'fact' as kind,
    'deaths, since none is on record' as name
from {{ ref('core_patients') }}
having count(dead_by) = 0
{% for fact, is_lacking in [
    ('survival after the end of follow-up, which is null', 'count(followed_until) > 0'),
    ('whether an admission was elective', 'count(is_elective) = 0'),
    ('ethnicity', 'count(ethnicity) = 0'),
    ('diagnoses, and so diabetes and comorbidities', 'not bool_or(has_diagnoses)'),
] %}
    union all
    select
        'fact' as kind,
        '{{ fact }}' as name
    from {{ ref('core_admissions') }}
    having {{ is_lacking }}
{% endfor %}
