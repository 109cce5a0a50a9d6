{# What the sources that feed models/staging/named share. #}

{# Each distinct `source_id` of `ids`, with a subject_id that stays the same when other patients are added.
   A plain number is kept. Any other id is hashed, and the rare one whose hash is taken gets a spare number. #}
{% macro numbered_patients(ids) -%}
    select
        source_id,
        case
            when place = 1 then wanted
            else 80000000000 + row_number() over (partition by case when place = 1 then wanted else -1 end order by source_id)
        end as subject_id
    from (
        select *, row_number() over (partition by wanted order by source_id) as place
        from (
            select distinct
                source_id,
                case
                    when regexp_extract(source_id, '^[1-9][0-9]{0,9}$', 0) != '' then cast(source_id as bigint)
                    else 10000000000 + {{ hashed('source_id', 9) }}
                end as wanted
            from {{ ids }}
        ) as hashed_ids
    ) as placed
{%- endmacro %}

{# An age that is withheld, such as `> 89`, is the 91 that MIMIC-IV writes for all who are over 89. #}
{% macro as_age(column) -%}
    case
        when {{ keyword(column) }} in ('>89', '89+', '90+', '>=90', '>90') then 91
        when {{ try_number(column) }} between 0 and 120 then cast(floor({{ try_number(column) }}) as bigint)
    end
{%- endmacro %}

{# Over the rows of one patient. Null if they contradict each other. #}
{% macro agreed_sex(text) -%}
    case when bool_and({{ as_sex(text) }}) = bool_or({{ as_sex(text) }}) then bool_or({{ as_sex(text) }}) end
{%- endmacro %}

{% macro ethnicity_of(text) -%}
    case
        when {{ keyword(text) }} like 'white%' or {{ keyword(text) }} = 'caucasian' then 'White'
        when {{ keyword(text) }} like 'black%' or {{ keyword(text) }} = 'africanamerican' then 'Black'
        when {{ keyword(text) }} like 'hispanic%' then 'Hispanic'
        when {{ keyword(text) }} like 'asian%' then 'Asian'
    end
{%- endmacro %}

{% macro without_dots(code) -%}
    upper(translate({{ code }}, '. ', ''))
{%- endmacro %}

{# One row per table of a source, for core_source_tables: its name, the core table that it fills, and its wanted rows. #}
{% macro count_source_tables(tables) -%}
    {%- for source_table, core_table, model in tables %}
        {{ 'union all' if not loop.first }}
        select
            '{{ source_table }}' as source_table,
            cast({{ "'" ~ core_table ~ "'" if core_table else 'null' }} as string) as core_table,
            count(*) as source_rows
        from {{ ref(model) }}
    {%- endfor %}
{%- endmacro %}

{# eICU gives minutes from admission to the unit. The row must be joined to eicu_visits as `visits`. #}
{% macro eicu_time(offset) -%}
    {{ add_minutes('visits.entered_at', offset) }}
{%- endmacro %}

{# The full data spells insulin in dozens of ways, and by its brands. #}
{% macro is_eicu_insulin(drugname) -%}
    (regexp_extract(lower({{ drugname }}), 'insul|insuin|inslin|humulin|novolin|humalog|novolog', 0) != '')
{%- endmacro %}

{% macro is_of_eicu_insulin_patient() -%}
    {{ may_be_among('patientunitstayid', 'select wanted.patientunitstayid from ' ~ ref('stg_eicu_wanted_stays') ~ ' as wanted') }}
{%- endmacro %}

{% macro may_be_carevue_insulin_patient() -%}
    {%- set wanted -%}
        select inputs.subject_id from {{ ref('stg_carevue_inputs') }} as inputs
        inner join {{ ref('carevue_items') }} as items on inputs.itemid = items.itemid
        where items.concept = 'Regular Insulin'
    {%- endset -%}
    {{ may_be_among('subject_id', wanted) }}
{%- endmacro %}

{# Our name for a row of plain tables, which is joined to stg_tables_names as `names`. #}
{% macro our_name(rows) -%}
    coalesce(names.our_name, {{ rows }}.name)
{%- endmacro %}

{% macro join_names(rows) -%}
    left join {{ ref('stg_tables_names') }} as names on {{ keyword(rows ~ '.name') }} = names.local_key
{%- endmacro %}

{# A row of nobody is wanted too, so that it is counted. #}
{% macro is_of_tables_insulin_patient() -%}
    {%- set wanted -%}
        select infusions.patient_id from {{ ref('stg_tables_infusions') }} as infusions
        {{ join_names('infusions') }}
        where {{ is_one_of(our_name('infusions'), ['Regular Insulin', 'Regular Insulin rate']) }}
    {%- endset -%}
    (
        {{ is_among(as_id('patient_id'), wanted) }}
        or not {{ is_among(as_id('patient_id'), 'select known.patient_id from ' ~ ref('stg_tables_patients') ~ ' as known') }}
    )
{%- endmacro %}

{% macro no_doses() -%}
    {{ no_rows({
        'subject_id': 'bigint', 'name': 'string', 'given_at': 'timestamp', 'amount': 'double', 'unit': 'string',
        'route': 'string',
    }) }}
{%- endmacro %}
