{# For each patient and `moment` in `moments`, the latest `series_time` in `series` before it (or at it, if
   `inclusive`), as (subject_id, moment, latest_time). One sort per patient, where a range join would be quadratic. #}
{% macro latest_before(moments, moment, series, series_time, inclusive=false) -%}
    select distinct
        subject_id,
        moment,
        latest_time
    from (
        select
            subject_id,
            moment,
            is_series,
            max(case when is_series then moment end) over (
                partition by subject_id order by moment, is_series {{ 'desc' if inclusive else 'asc' }}
                rows between unbounded preceding and current row
            ) as latest_time
        from (
            select subject_id, {{ moment }} as moment, false as is_series from {{ moments }}
            union all
            select subject_id, {{ series_time }} as moment, true as is_series from {{ series }}
        ) as timeline
    ) as carried_forward
    where not is_series
{%- endmacro %}
