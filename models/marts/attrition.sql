{{ config(enabled=not is_imported()) }}

-- One row per step of the CONSORT diagram, with what is left after it.
{% set exclusions = [
    ('age is unknown', 'with a known age'),
] + [
    ('insulin rate is unknown', 'with a known insulin rate'),
] * (source_prefix() != 'mimic') + [
    ('check before the first infusion', 'after the rule on checks before the first infusion'),
    ('rate change is too large', 'after the limit on the size of a change'),
] %}

with checks as (
    select
        subject_id,
        episode_id,
        case no_decision_reason
            {% for reason, _ in exclusions %}
                when '{{ reason }}' then {{ loop.index }}
            {% endfor %}
        end as failed_exclusion
    from {{ ref('int_action_labels') }}
)

select
    1 as step,
    'patients in the database' as description,
    count(distinct subject_id) as patients,
    cast(null as bigint) as episodes,
    cast(null as bigint) as decisions,
    cast(null as string) as left_out_for
from {{ ref('core_patients') }}
union all
select
    2 as step,
    'with an ICU stay' as description,
    count(distinct subject_id) as patients,
    null as episodes,
    null as decisions,
    'no ICU stay' as left_out_for
from {{ ref('core_stays') }}
union all
select
    3 as step,
    'with an insulin infusion' as description,
    count(distinct subject_id) as patients,
    count(*) as episodes,
    null as decisions,
    'no insulin infusion' as left_out_for
from {{ ref('int_insulin_runs') }}
{% for reason, description in [('no glucose check', 'with a glucose check in the episode')] + exclusions %}
    union all
    select
        {{ 3 + loop.index }} as step,
        '{{ description }}' as description,
        count(distinct subject_id) as patients,
        count(distinct episode_id) as episodes,
        count(*) as decisions,
        '{{ reason }}' as left_out_for
    from checks
    where failed_exclusion is null or failed_exclusion > {{ loop.index0 }}
{% endfor %}
{% if rule('episode_filter') %}
    union all
    select
        {{ 5 + exclusions | length }} as step,
        'after the episode filter' as description,
        count(distinct subject_id) as patients,
        count(*) as episodes,
        cast(coalesce(sum(decisions), 0) as bigint) as decisions,
        'fails the episode filter' as left_out_for
    from {{ ref('int_study_episodes') }}
{% endif %}
