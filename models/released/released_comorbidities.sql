{{ config(enabled=var('importing', false)) }}

-- Stands for `comorbidities`. An episode that the demographics file does not describe has no row.
select
    episode_id,
    subject_id,
    name as comorbidity
from {{ ref('raw_episode_facts') }}
where value = 1 and name in (select elixhauser.comorbidity from {{ ref('elixhauser') }} as elixhauser)
