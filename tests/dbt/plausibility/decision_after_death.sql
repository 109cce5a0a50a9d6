-- A check charted after the time of death means that one of the two times is wrong.
select
    decisions.decision_id,
    decisions.decision_time,
    cohort.death_time
from {{ ref('decisions') }} as decisions
inner join {{ ref('cohort') }} as cohort on decisions.subject_id = cohort.subject_id
where decisions.decision_time >= {{ add_minutes('cohort.death_time', rule('check_slot_minutes')) }}
