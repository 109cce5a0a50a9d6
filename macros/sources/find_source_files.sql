{# Plain Jinja only: `titrant build` renders these macros too, to learn which files a build will read. #}

{% macro quoted_text(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}


{# DuckDB reads every path as a pattern, so a folder named `mimic [v3]` needs its brackets escaped. #}
{% macro literal_pattern(path) -%}
    {{ path | replace('[', '[[]') | replace('*', '[*]') | replace('?', '[?]') }}
{%- endmacro %}


{#
    One row per copy of a table under the folder, the one to read first. A copy is a file or a folder of parts.
    Levels are listed one by one because `**` does not follow a linked folder. PhysioNet's wget leaves six.
#}
{% macro find_source_files(folder, table) %}
    with listed as (
        select replace(file, '\', '/') as path
        from glob([
            {%- for depth in range(1, 8) %}
                {{ quoted_text(literal_pattern(folder) ~ '/*' * depth) }},
            {%- endfor %}
        ])
    ),

    matched as (
        select
            path,
            regexp_extract(
                substr(path, length({{ quoted_text(folder) }}) + 2),
                '(?i)^((.*/)?{{ table }})((?:\.parquet)?/[^/._][^/]*)?\.(csv\.gz|csv|parquet)$',
                ['stem', 'parent', 'part', 'format']
            ) as found
        from listed
    ),

    files as (
        select
            path,
            found.parent,
            lower(found.format) as format,
            found.stem || if(found.part = '', '.' || found.format, split_part(found.part, '/', 1)) as name
        from matched
        where found.stem != '' and (found.part = '' or lower(found.format) = 'parquet')
    )

    select parent, format, name, list(path order by path) as paths
    from files
    group by parent, format, name
    order by list_position(['csv.gz', 'csv', 'parquet'], format), name
{% endmacro %}
