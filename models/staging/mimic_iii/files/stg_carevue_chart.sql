-- One row per charted value of a wanted item, for patients who were given insulin.
with source_rows as (
    {{ read_source(source('carevue', 'chartevents')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_whole_number('icustay_id') }} as icustay_id,
    {{ as_whole_number('itemid', required=true) }} as itemid,
    {{ as_time('charttime', required=true) }} as charttime,
    {{ as_time('storetime') }} as storetime,
    coalesce({{ as_number('valuenum') }}, {{ try_number(without_bound('value')) }}) as valuenum,
    {{ bound_of('value') }} as bound,
    coalesce({{ try_number('error') }} = 1, false) as is_error
from source_rows
where
    {{ may_be_among('itemid', 'select items.itemid from ' ~ ref('carevue_items') ~ ' as items') }}
    and {{ may_be_carevue_insulin_patient() }}
