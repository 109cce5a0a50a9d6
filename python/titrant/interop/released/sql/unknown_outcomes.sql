-- Stand-ins for two models that rewards are joined to. The released files hold no time of death or of discharge.
create table int_patients as
select distinct
    subject_id,
    cast(null as timestamp) as death_time
from raw_decisions;

create table int_episode_endings as
select distinct
    episode_num as episode_id,
    'unknown' as end_reason
from raw_decisions;
