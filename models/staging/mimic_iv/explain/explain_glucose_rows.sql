-- The bedside glucose rows in one check's slot.
-- noqa: disable=RF05,AL03
select
    -- The first release had the second name of each pair, and no charted_at.
    columns('^(source_item|itemid|charted_at|event_time|stored_at|storetime|bound|glucose_mg_dl|charted_value)$'),
    left_out_reason as "left out"
from {{ ref('int_chart_rows') }}
where
    subject_id = {{ given('subject_id', 'bigint') }}
    and is_bedside_glucose
    and event_time > {{ add_minutes(given('decision_time'), -rule('check_slot_minutes')) }}
    and event_time <= {{ given('decision_time') }}
order by all
