-- One row per decision, with the groups by which results are broken down.
select
    decisions.decision_id,
    case episodes.is_female when true then 'female' when false then 'male' else 'unknown' end as sex,
    {{ band_label('episodes.age_years', rule('age_band_edges')) }} as age,
    case episodes.has_diabetes when true then 'diabetes' when false then 'no diabetes' else 'unknown' end as diabetes,
    episodes.ethnicity,
    {% if 'site' in groupings() %}
        coalesce(episodes.site, 'unknown') as site,
    {% endif %}
    {{ band_label('decisions.glucose_mg_dl', rule('glucose_band_edges')) }} as glucose_band
from {{ ref('decisions') }} as decisions
inner join {{ ref('episodes') }} as episodes on decisions.episode_id = episodes.episode_id
