-- A patient in two splits would be tested on records that the model was trained on.
select subject_id
from {{ ref('decisions') }}
group by subject_id
having count(distinct split) != 1
