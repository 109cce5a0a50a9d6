{{ config(materialized='table') }}

-- One row per episode that meets the var `episode_filter`.
select
    episode_id,
    subject_id,
    decisions
from {{ ref('int_episodes') }} as episodes  -- noqa: AL05
{% if rule('episode_filter') %}
    where (
        {{ rule('episode_filter') }}
    )
{% endif %}
