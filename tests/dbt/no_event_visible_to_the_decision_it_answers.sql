-- Insulin given in a window is the action, so the check that opened the window must not see it.
with windows as (
    select * from {{ ref('decision_windows') }}
),

insulin as (
    select
        subject_id,
        event_time,
        visible_at
    from {{ ref('events') }}
    where feature = 'Regular Insulin rate' or ({{ rule('hide_insulin_bolus') }} and feature like '%Insulin% bolus')
),

answers as (
    {{ rows_in_windows('insulin', ['visible_at'], 'windows') }}
)

select decision_id
from answers
where visible_at <= decision_time
