{# Plain Jinja only: `titrant build` renders these macros too, to learn which files a build will read. #}

{% macro quoted_text(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}


{# DuckDB reads every path as a pattern, so a folder named `mimic [v3]` needs its brackets escaped. #}
{% macro literal_pattern(path) -%}
    {{ path | replace('[', '[[]') | replace('*', '[*]') | replace('?', '[?]') }}
{%- endmacro %}


{#
    One row per copy of a table under the folder, the preferred format first. A copy is a file or a folder of parts.
    Levels are listed one by one because `**` does not follow a linked folder. PhysioNet's wget leaves six.
#}
{% macro find_source_files(folder, table) %}
    with listed as (
        {%- for depth in range(1, 8) %}
            select file as path, array_to_string(parse_path(file)[-{{ depth }}:], '/') as relative_path
            from glob({{ quoted_text(literal_pattern(folder) ~ '/*' * depth) }})
            {{ 'union all' if not loop.last }}
        {%- endfor %}
    ),

    files as (
        select
            path,
            regexp_extract(
                relative_path, '(?i)^(.*/)?({{ table }}(?:\.csv\.gz|\.csv|\.parquet)?)(/[^/._][^/]*\.parquet)?$',
                ['parent', 'name', 'part']
            ) as found,
            lower(regexp_extract(path, '(?i)\.(csv\.gz|csv|parquet)$', 1)) as format
        from listed
    )

    select found.parent, found.parent || found.name as name, format, list(path order by path) as paths
    from files
    where found.name != '' and format != ''
    group by found.parent, found.name, format
    order by list_position(['csv.gz', 'csv', 'parquet'], format), name
{% endmacro %}
