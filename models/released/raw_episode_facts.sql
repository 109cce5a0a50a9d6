{{ config(enabled=var('importing', false)) }}

-- The rows of the optional demographics file, by episode_id.
select
    decisions.episode_id,
    decisions.subject_id,
    lower(demographics.name) as name,
    demographics.value
from {{ ref('released_decisions') }} as decisions
inner join {{ source('released', 'raw_decisions') }} as files
    on decisions.subject_id = files.subject_id and decisions.decision_time = files.labeltime
inner join {{ source('released', 'raw_demographics') }} as demographics on files.episode_num = demographics.episode_num
where decisions.step = 1
