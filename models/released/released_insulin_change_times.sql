{{ config(enabled=var('importing', false)) }}

-- One row per decision, with when the files say that the rate was set. It goes back into an export.
select
    {{ patient_time_id('subject_id', 'labeltime') }} as decision_id,
    insulin_changetime
from {{ source('released', 'raw_decisions') }}
