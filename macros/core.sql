{# Each table of models/core is its source's model of the same name, held to the contract in the table's YAML. #}
{% macro from_source(name, source=none) -%}
    {%- set is_shared = name not in ['admissions', 'stays', 'weights', 'diagnoses', 'source_tables'] -%}
    select * from {{ ref((source or ('named' if is_shared and source_prefix() != 'mimic' else source_prefix())) ~ '_' ~ name) }}
{%- endmacro %}

{# For each value of the var `source`: how its models' names begin, what it is called, and a table that only it has. #}
{% macro known_sources() %}
    {{ return({
        'mimic-iv': {'prefix': 'mimic', 'title': 'MIMIC-IV', 'own_table': 'inputevents'},
        'mimic-iii': {'prefix': 'carevue', 'title': 'MIMIC-III', 'own_table': 'inputevents_cv'},
        'eicu': {'prefix': 'eicu', 'title': 'eICU', 'own_table': 'infusiondrug'},
        'tables': {'prefix': 'tables', 'title': 'plain tables', 'own_table': 'infusions'},
    }) }}
{% endmacro %}

{% macro source_prefix() %}
    {{ return(known_sources().get(var('source') | string, {}).get('prefix', 'mimic')) }}
{% endmacro %}

{# A table with these columns and no rows, for what a source never has. #}
{% macro no_rows(columns) -%}
    select
        {%- for name, type in columns.items() %}
            cast(null as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    where false
{%- endmacro %}
