-- One row per local name, with ours.
with source_rows as (
    {{ read_source(source('tables', 'names')) }}
)

select
    {{ keyword('local_name') }} as local_key,
    {{ value_or_stop(
        'case when count(distinct %s) = 1 then min(%s) end' % (keyword('name'), trimmed('name')),
        "'Bad input: ' || min(source_file) || ' gives two names to ' || min(local_name) || '. Keep one.'",
    ) }} as our_name
from source_rows
where {{ as_text('local_name') }} is not null and {{ as_text('name') }} is not null
group by all
