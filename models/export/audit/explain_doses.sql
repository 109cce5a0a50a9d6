-- One row per dose of insulin, feed or dextrose that one patient was given.
select
    events.feature,
    rules.kind,
    rules.unit,
    events.event_time,
    events.raw_value
from {{ ref('events') }} as events
inner join {{ ref('feature_rules') }} as rules on events.feature_code = rules.code
where
    events.subject_id = {{ given('subject_id', 'bigint') }}
    and regexp_matches(events.feature, '^Regular Insulin|Insulin.* bolus$|^carbs_|^Dextrose')
order by events.feature, events.event_time
