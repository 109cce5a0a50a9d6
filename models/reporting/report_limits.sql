-- One row per limit of the design that decisions and episodes can count. One that the run does not record has none.
{% for finding, source, is_case, is_counted in [
    ('steps with an unlabelled change', ref('decisions'), 'unlabelled_change', 'sojourn_minutes is not null'),
    ('episodes that are cut short', ref('episodes'), "end_reason = 'rate unknown'", "end_reason != 'unknown'"),
    ('episodes that end in death', ref('episodes'), "end_reason = 'death'", "end_reason != 'unknown'"),
    ('windows with a bolus', ref('decisions'), 'bolus_in_window_units > 0', 'bolus_in_window_units is not null'),
] %}
    {{ 'union all' if not loop.first }}
    select
        '{{ finding }}' as finding,
        count(*) filter (where {{ is_case }}) as cases,
        count(*) as out_of
    from {{ source }}
    where {{ is_counted }}
    having count(*) > 0
{% endfor %}
