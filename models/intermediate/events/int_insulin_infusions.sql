{{ config(materialized='table') }}

-- One row per delivered stretch of an insulin infusion.
select
    doses.subject_id,
    doses.hadm_id,
    doses.stay_id,
    doses.starttime,
    doses.endtime
from {{ ref('int_input_doses') }} as doses
inner join {{ ref('int_features') }} as features on doses.feature_code = features.code
where doses.left_out_reason is null and features.feature = 'Regular Insulin rate'
