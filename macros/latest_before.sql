{# Each row of `moments`, as subject_id, `moment` and `columns`, with `latest_time`: the patient's latest `series_time`
   in `series` before that moment (or at it, if `inclusive`). One sort per patient, where a range join is quadratic. #}
{% macro latest_before(moments, moment, columns, series, series_time, inclusive=false) -%}
    select subject_id, moment as {{ moment }}, {{ columns | join(', ') }}, latest_time
    from (
        select
            *,
            max(case when is_series then moment end) over (
                partition by subject_id order by moment, is_series {{ 'desc' if inclusive else 'asc' }}
                rows between unbounded preceding and current row
            ) as latest_time
        from (
            select subject_id, {{ moment }} as moment, false as is_series, {{ columns | join(', ') }} from {{ moments }}
            union all
            select subject_id, {{ series_time }}, true{{ ', null' * columns | length }} from {{ series }}
        ) as timeline
    ) as carried_forward
    where not is_series
{%- endmacro %}
