-- One row per episode. The source does not say why it ended.
select distinct
    episode_id,
    'unknown' as end_reason,
    cast(null as timestamp) as followed_until
from {{ ref('int_prepared_checks') }}
