-- Fills core_unknown_rates. A much later admission begins with nothing running, as a first one does.
select
    spans.subject_id,
    spans.feature_code,
    spans.starts_at,
    -- least() skips a null.
    least(spans.ends_at, min(later.admitted_at)) as ends_at
from {{ ref('named_rate_spans') }} as spans
left join {{ ref('core_admissions') }} as later
    on
        spans.subject_id = later.subject_id
        and {{ minutes_between('spans.starts_at', 'later.admitted_at') }} > {{ rule('episode_gap_hours') }} * 60
where spans.rate is null
group by spans.subject_id, spans.feature_code, spans.starts_at, spans.ends_at
