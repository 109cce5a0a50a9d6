-- An episode's steps run from 1 to its one terminal or truncated decision, and at most one starts the evaluation.
select episode_id
from {{ ref('decisions') }}
group by episode_id
having
    max(step) != count(*)
    or min(case when is_terminal or is_truncated then step end) is distinct from max(step)
    or count(*) filter (where is_evaluation_start) > 1
    or count(*) filter (where is_terminal or is_truncated or sojourn_minutes > 0) != count(*)
