-- Stops the build if the files, taken together, would be misread. Each row of them may look sound alone.
{% set timed = ['stg_admissions', 'stg_icu_stays', 'stg_input_events', 'stg_chart_events', 'stg_emar'] %}
{% set fewest_readings = 5 %}

with glucose as (
    select
        charted.*,
        coalesce({{ keyword('charted.valueuom') }} = 'mmol/l', false) as is_in_mmol_l
    from {{ ref('stg_chart_events') }} as charted
    inner join {{ ref('items') }} as items on charted.itemid = items.itemid
    where {{ is_glucose('items.concept') }} and charted.valuenum > 0
),

readings as (
    select
        itemid,
        is_in_mmol_l,
        count(*) as readings,
        -- No group of patients has a median under 30 mg/dL, or over 50 mmol/L.
        count(*) filter (where valuenum < 30) as under_30,
        count(*) filter (where valuenum > 50) as over_50,
        count(*) filter (where charttime = date_trunc('day', charttime)) as at_midnight
    from glucose
    group by all
    having count(*) >= {{ fewest_readings }}
),

faults as (
    {{ mixed_clocks(timed + (['stg_transfers', 'stg_lab_events'] if var('wards') else [])) }}

    union all

    select
        case
            when not is_in_mmol_l and 2 * under_30 > readings
                then
                    'In chartevents, the median glucose of item ' || itemid || ' is under 30, which is impossible '
                    || 'in mg/dL. If it is in mmol/L, write mmol/L in the column valueuom.'
            when is_in_mmol_l and 2 * over_50 > readings
                then
                    'In chartevents, the median glucose of item ' || itemid || ' is over 50, which is impossible '
                    || 'in mmol/L, the unit that valueuom names.'
        end as fault
    from readings

    union all

    select 'In chartevents, no glucose has a time of day in its charttime. Export it with its times.' as fault
    from readings
    having sum(at_midnight) = sum(readings)

    union all

    select
        'In chartevents, there are patients whose every glucose is under 40 mg/dL, which is impossible. If it is in '
        || 'mmol/L, write mmol/L in the column valueuom.' as fault
    from glucose
    where not is_in_mmol_l
    group by subject_id, itemid
    having count(*) >= 2 * {{ fewest_readings }} and max(valuenum) < 40

    union all

    select 'In chartevents, no storetime of item ' || itemid || ' has a time of day. Give it one, or blanks.' as fault
    from {{ ref('stg_chart_events') }}
    where storetime is not null
    group by itemid
    having count(*) >= {{ fewest_readings }} and bool_and(storetime = date_trunc('day', storetime))

    union all

    select 'The var preferred_glucose_itemid must be an item of Bedside Glucose in seeds/items.csv.' as fault
    from {{ ref('items') }}
    having count(*) filter (where concept = 'Bedside Glucose' and itemid = {{ rule('preferred_glucose_itemid') }}) = 0

    union all

    select 'The var insulin_itemid must be the item of Regular Insulin in seeds/items.csv.' as fault
    from {{ ref('items') }}
    having count(*) filter (where concept = 'Regular Insulin' and itemid = {{ var('insulin_itemid') }}) = 0

    union all

    -- The id of a decision is made from its patient's.
    select 'In patients, a subject_id is below 0 or above 90 billion.' as fault
    from {{ ref('stg_patients') }}
    where subject_id not between 0 and 90000000000
)

select cast({{ stop_with("'Bad input: ' || min(fault)") }} as string) as fault
from faults
