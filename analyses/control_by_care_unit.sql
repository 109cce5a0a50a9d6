-- How often are checks low or severely high in each care unit, with and without diabetes?
select
    episodes.care_unit,
    episodes.has_diabetes,
    count(distinct decisions.episode_id) as episodes,
    count(*) as checks,
    median(decisions.glucose_mg_dl) as median_glucose_mg_dl,
    round(100.0 * count_if(decisions.glucose_mg_dl < {{ rule('hypoglycaemia_mg_dl') }}) / count(*), 1) as low_percent,
    round(100.0 * count_if(decisions.glucose_mg_dl > {{ rule('severe_hyperglycaemia_mg_dl') }}) / count(*), 1)
        as high_percent
from {{ ref('decisions') }} as decisions
inner join {{ ref('episodes') }} as episodes on decisions.episode_id = episodes.episode_id
group by episodes.care_unit, episodes.has_diabetes
order by episodes.care_unit, episodes.has_diabetes
