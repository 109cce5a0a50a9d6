-- One row per cell of the paper's Table A2.
with summaries as (
    select
        section,
        median(value) as median_value,
        avg(value) as mean_value,
        min(value) as least_value,
        max(value) as greatest_value,
        cast(sum({{ exact('value') }}) as double) as total
    from {{ ref('report_episode_measures') }}
    group by section
)

select
    paper.place,
    paper.section,
    paper.measure,
    case paper.measure
        when 'Median' then summaries.median_value
        when 'Mean' then summaries.mean_value
        when 'Minimum' then summaries.least_value
        when 'Maximum' then summaries.greatest_value
    end as value,
    summaries.total,
    paper.value as paper_value,
    paper.tolerance
from {{ ref('paper_figures') }} as paper
inner join summaries on paper.section = summaries.section
where paper.paper_table = 'A2'
