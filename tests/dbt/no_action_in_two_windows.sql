-- A patient's windows must not overlap, or one rate change could be the answer to two checks.
select decision_id
from {{ ref('decision_windows') }}
qualify closes_at > lead(opens_at) over (partition by subject_id order by opens_at)
