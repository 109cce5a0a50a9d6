{{ config(materialized='view') }}

-- One row per limit of the design that the marts can count.
with rates as (
    select
        subject_id,
        event_time,
        {{ round_rate('rate') }} as rate,
        {{ round_rate('coalesce(lag(rate) over (partition by subject_id order by event_time), 0)') }} as rate_before
    from {{ ref('merged_rates') }}
    where
        feature = 'Regular Insulin rate'
        and subject_id in (select cohort.subject_id from {{ ref('cohort') }} as cohort)
),

changes as (
    select * from rates
    where abs({{ round_rate('rate - rate_before') }}) >= {{ rule('min_rate_change') }}
),

windows as (
    select * from {{ ref('decision_windows') }}
),

answers as (
    {{ rows_in_windows('changes', ['rate'], 'windows') }}
),

placed as (
    select
        changes.rate,
        answers.decision_id is null as is_outside
    from changes
    left join answers on changes.subject_id = answers.subject_id and changes.event_time = answers.event_time
)

{% for finding, source, is_case, is_counted in [
    ('changes outside windows', 'placed', 'is_outside', 'true'),
    ('falls to zero outside windows', 'placed', 'is_outside', 'rate = 0'),
    ('steps with an unlabelled change', ref('decisions'), 'unlabelled_change', 'not is_terminal'),
    ('episodes that end in death', ref('episodes'), "end_reason = 'death'", 'end_reason is not null'),
    ('windows with a bolus', ref('decisions'), 'bolus_in_window_units > 0', 'bolus_in_window_units is not null'),
] %}
    {{ 'union all' if not loop.first }}
    select
        '{{ finding }}' as finding,
        count(*) filter (where {{ is_case }}) as cases,
        count(*) as out_of
    from {{ source }}
    where {{ is_counted }}
{% endfor %}
