-- Fills core_findings. Those of a source's own are of rows that never reach the shared models.
with tables as (
    select * from {{ ref('core_source_tables') }}
),

contradictions as (
    select
        subject_id,
        is_insulin,
        count(*) as source_rows
    from {{ ref('named_rate_records') }}
    where ends_at is null and rate is not null
    group by subject_id, feature_code, is_insulin, charted_at
    having min(rate) < max(rate)
),

{# The core table, the reason, the effect, whether it is of the insulin infusion, the count, repeats, and the rows. #}
{% set counts = [
    ('infusions', 'left_out_reason', 'left out', 'is_insulin', '1', '0', ref('named_rate_records')),
    ('infusions', "'two rates at one time, so the rate is unknown'", 'kept', 'is_insulin', 'source_rows', '0', 'contradictions'),
    ('doses', 'left_out_reason', 'left out', 'false', 'source_rows', 'source_rows - 1', ref('named_dose_records')),
    (
        'doses', "'route is blank, so it is read as intravenous'", 'kept', 'false', 'source_rows', '0',
        ref('named_dose_records') ~ ' where lacks_route and left_out_reason is null',
    ),
    (
        'measurements', "'result is beyond a bound, and is read as that bound'", 'kept', 'false', '1', '0',
        ref('named_results') ~ ' where bound is not null and left_out_reason is null',
    ),
] %}
findings as (
    {% for core_table, reason, effect, is_insulin, count, repeats, rows in counts %}
        {{ 'union all' if not loop.first }}
        select
            '{{ core_table }}' as core_table,
            subject_id,
            {{ reason }} as reason,
            '{{ effect }}' as effect,
            {{ is_insulin }} as is_of_insulin_infusion,
            {{ count }} as source_rows,
            {{ repeats }} as repeated_rows
        from {{ rows }}
    {% endfor %}
)

select
    tables.source_table,
    findings.subject_id,
    findings.reason,
    findings.effect,
    findings.is_of_insulin_infusion,
    cast(sum(findings.source_rows) as bigint) as source_rows,
    cast(sum(findings.repeated_rows) as bigint) as repeated_rows
from findings
inner join tables on findings.core_table = tables.core_table
group by all
union all
select
    source_table,
    cast(null as bigint) as subject_id,
    reason,
    'left out' as effect,
    false as is_of_insulin_infusion,
    count(*) as source_rows,
    0 as repeated_rows
from {{ ref(source_prefix() ~ '_left_out') }}
group by source_table, reason
