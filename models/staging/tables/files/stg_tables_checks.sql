-- Stops the build if the tables, taken together, would be misread. Each row of them may look sound alone.
{% set fewest_readings = 5 %}

with glucose as (
    select
        results.*,
        {{ keyword('results.unit') }} as unit_key
    from {{ ref('stg_tables_measurements') }} as results
    {{ join_names('results') }}
    where {{ is_one_of(our_name('results'), ['Bedside Glucose', 'Glucose']) }} and results.value > 0
),

faults as (
    {{ mixed_clocks([
        'stg_tables_patients', 'stg_tables_stays', 'stg_tables_infusions', 'stg_tables_measurements', 'stg_tables_doses'
    ]) }}
    {% for whose, readings, is_impossible in [
        ('name', fewest_readings, "unit_key = 'mg/dl' and median(value) < 30 or unit_key = 'mmol/l' and median(value) > 50"),
        ('patient_id', 2 * fewest_readings, "unit_key = 'mg/dl' and max(value) < 40"),
    ] %}
        union all
        select 'In measurements, much of the glucose is impossible in ' || min(unit) || ', its stated unit.' as fault
        from glucose
        group by {{ whose }}, unit_key
        having count(*) >= {{ readings }} and ({{ is_impossible }})
    {% endfor %}
    {% for table, rows in [('measurements', 'glucose'), ('infusions', ref('stg_tables_infusions'))] %}
        union all
        select 'In {{ table }}, no time has a time of day. Export it with its times.' as fault
        from {{ rows }}
        having count(*) >= {{ fewest_readings }} and bool_and(charted_at = date_trunc('day', charted_at))
    {% endfor %}
    union all
    select replace(results.value_fault, 'Bad input: ', '') as fault
    from {{ ref('stg_tables_measurements') }} as results
    {{ join_names('results') }}
    inner join {{ ref('named_features') }} as features on {{ keyword(our_name('results')) }} = features.name_key
    where results.value_fault is not null
    union all
    select 'Two ids of patients differ only in leading zeros. A spreadsheet drops those: export ids as text.' as fault
    from (
        {% for table in ['patients', 'stays', 'infusions', 'measurements', 'doses'] %}
            {{ 'union distinct' if not loop.first }}
            select patient_id from {{ ref('stg_tables_' ~ table) }}
        {% endfor %}
    ) as ids
    group by regexp_replace(patient_id, '^0+', '')
    having count(*) > 1
    union all
    select 'In stays, a stay has two rows that differ in their start_time. Give each stay one row.' as fault
    from {{ ref('stg_tables_stays') }}
    group by patient_id, stay_id
    having min(start_time) < max(start_time)
)

select cast({{ stop_with("'Bad input: ' || min(fault)") }} as string) as fault
from faults
