{{ config(materialized='ephemeral') }}

-- The source's insulin rows that touch one decision's window, from the last one before it.
-- noqa: disable=RF05,RF06
select
    charted_at,
    ends_at,
    charted_rate,
    unit,
    place_in_source,
    rate as "units/h",
    left_out_reason as "left out"
from {{ ref('named_rate_records') }}
where subject_id = {{ given('subject_id', 'bigint') }} and is_insulin and charted_at < {{ given('closes_at') }}
qualify coalesce(coalesce(ends_at, lead(charted_at) over (order by charted_at)) >= {{ given('opens_at') }}, true)
order by all
