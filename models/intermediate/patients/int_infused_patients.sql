-- One row per patient who had an insulin infusion. Nobody else's records need any work.
select distinct subject_id
from {{ ref('int_insulin_infusions') }}
