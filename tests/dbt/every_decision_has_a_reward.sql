-- A reward written by a user can be null or infinite, and nothing could be learnt from it.
select decision_id
from {{ ref('decisions') }}
where not is_truncated and not {{ is_finite('reward') }}
