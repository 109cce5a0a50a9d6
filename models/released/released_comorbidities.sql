{{ config(enabled=var('importing', false)) }}

-- Stands for `comorbidities`. It is empty without the demographics file.
select
    episode_id,
    subject_id,
    name as comorbidity
from {{ ref('raw_episode_facts') }}
where value = 1 and name in (select elixhauser.comorbidity from {{ ref('elixhauser') }} as elixhauser)
