-- One row, since the source holds only what was left at the end.
select
    1 as step,
    'in the imported files' as description,
    count(distinct subject_id) as patients,
    count(distinct episode_id) as episodes,
    count(*) as decisions,
    cast(null as string) as left_out_for
from {{ ref('decisions') }}
