{# The rows of `rows`, with running_total: the sum of `weight` up to each, in the order of `bucket` and then of `key`,
   apart for each value of `partition`. One window over it all would need one worker to hold every row. Here only each
   bucket's sum is gathered. `rows` must have the columns that the three lists name, and none of them null. #}
{% macro running_total(rows, weight, partition, bucket, key) -%}
    {%- set columns = (partition + bucket) | join(', ') -%}
    select
        {{ rows }}.*,
        earlier.total + sum({{ weight }}) over (
            partition by {% for column in partition + bucket %}{{ rows }}.{{ column }}{{ ', ' if not loop.last }}{% endfor %}
            order by {{ key }} rows between unbounded preceding and current row
        ) as running_total
    from {{ rows }}
    inner join (
        select
            {{ columns }},
            sum(sum({{ weight }})) over (
                {{ 'partition by ' ~ partition | join(', ') if partition }} order by {{ bucket | join(', ') }}
            ) - sum({{ weight }}) as total
        from {{ rows }}
        group by {{ columns }}
    ) as earlier
        on {% for column in partition + bucket %}{{ rows }}.{{ column }} = earlier.{{ column }}{{ ' and ' if not loop.last }}{% endfor %}
{%- endmacro %}
