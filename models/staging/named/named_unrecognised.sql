-- Fills core_unrecognised.
with words as (
    {% for core_table, model, kinds in [
        ('measurements', 'named_results', ['name', 'unit']),
        ('infusions', 'named_rate_records', ['name', 'unit']),
        ('doses', 'named_dose_records', ['name', 'unit', 'route']),
    ] %}
        {% for kind in kinds %}
            select
                '{{ core_table }}' as core_table,
                '{{ kind }}' as kind,
                {{ "name || ': ' ||" if kind != 'name' }} coalesce({{ kind }}, '(blank)') as text,  -- noqa: RF04
                subject_id,
                {{ 'source_rows' if core_table == 'doses' else 1 }} as source_rows
            from {{ ref(model) }}
            where left_out_reason = '{{ kind }} is not recognised'
            union all
        {% endfor %}
    {% endfor %}
    select
        'measurements' as core_table,
        'value' as kind,
        name || ': no number, such as LO or HI' as text,  -- noqa: RF04
        subject_id,
        1 as source_rows
    from {{ ref('named_results') }}
    where left_out_reason like 'value is missing%' and {{ is_one_of('name', ['Bedside Glucose']) }}
    union all
    select
        'patients' as core_table,
        'sex' as kind,
        coalesce(sex, '(blank)') as text,  -- noqa: RF04
        subject_id,
        1 as source_rows
    from {{ ref(source_prefix() ~ '_people') }}
    where is_female is null
)

select
    tables.source_table,
    words.kind,
    words.text,
    cast(sum(words.source_rows) as bigint) as source_rows,
    count(distinct words.subject_id) as patients
from words
inner join {{ ref('core_source_tables') }} as tables on words.core_table = tables.core_table
group by tables.source_table, words.kind, words.text
{% if source_prefix() == 'tables' %}
    union all
    select
        source_table,
        'id' as kind,
        'a patient_id that is not in patients' as text,  -- noqa: RF04
        count(*) as source_rows,
        0 as patients
    from {{ ref('tables_left_out') }}
    where reason = 'patient_id is not recognised'
    group by source_table
{% endif %}
