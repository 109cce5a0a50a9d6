-- One row per finding that a user must know of: a word that was not recognised, or a large share left out or doubtful.
{% set by_design = [
    'patient has no decision', 'glucose reading outside every episode', 'no feature of this kind',
    'no feature for this route', 'not administered', 'order was rewritten', 'oral supplement',
    'episode does not meet the episode filter', 'measurement outside the percentile limits',
    'row is the total of the past hour, and no rate', 'reading of nurseCharting is also in lab',
] %}

with totals as (
    select
        source_table as counted,
        source_rows as out_of
    from {{ ref('core_source_tables') }}
    {% for counted, rows in [
        ('no decision', 'int_glucose_checks'), ('no episode', 'int_insulin_runs'), ('episode kept', 'episodes')
    ] %}
        union all
        select
            '{{ counted }}' as counted,
            count(*) as out_of
        from {{ ref(rows) }}
    {% endfor %}
),

-- Each of these changes a label, and among all the rows of its table they would seem few.
behind_labels as (
    select
        'insulin infusion rows' as counted,
        reason,
        source_rows
    from {{ ref('core_findings') }}
    where is_of_insulin_infusion and effect = 'left out'
    union all
    select
        'bedside glucose rows' as counted,
        left_out_reason as reason,
        count(*) as source_rows
    from {{ ref('int_chart_rows') }}
    where is_bedside_glucose
    group by left_out_reason
),

findings as (
    select
        case quality.effect
            when 'no decision' then 'glucose readings'
            when 'no episode' then 'runs of insulin'
            when 'episode kept' then 'episodes'
            else quality.source_table || ' rows'
        end as counted,
        quality.reason,
        quality.effect,
        quality.rows,
        totals.out_of
    from {{ ref('data_quality') }} as quality
    inner join totals
        on totals.counted = case
            when quality.effect in ('no decision', 'no episode', 'episode kept') then quality.effect
            else quality.source_table
        end
    union all
    select
        counted,
        reason,
        'left out' as effect,
        sum(source_rows) as rows,
        sum(sum(source_rows)) over (partition by counted) as out_of
    from behind_labels
    group by counted, reason
)

select
    counted,
    reason,
    effect,
    cast(rows as bigint) as rows,
    cast(out_of as bigint) as out_of
from findings
where
    reason not in ('{{ by_design | join("', '") }}')  -- noqa: LT05
    and (100 * rows >= {{ rule('warn_from_percent') }} * out_of or reason like '%is not recognised%')
