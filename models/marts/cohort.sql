-- One row per patient with a decision.
select
    patients.subject_id,
    patients.source_id,
    decisions.split,
    patients.is_female,
    patients.anchor_year_group,
    patients.death_time,
    count(distinct decisions.episode_id) as episodes,
    count(*) as decisions
from {{ ref('decisions') }} as decisions
inner join {{ ref('int_patients') }} as patients on decisions.subject_id = patients.subject_id
group by all
