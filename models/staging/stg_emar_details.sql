-- One row per line of detail of a bedside steroid record.
with source_rows as (
    {{ read_source(source('mimic', 'emar_detail')) }}
)

select
    {{ as_whole_number('subject_id', required=true) }} as subject_id,
    {{ as_text('emar_id') }} as emar_id,
    {{ as_text('parent_field_ordinal') }} as parent_field_ordinal,
    {{ as_text('dose_given') }} as dose_given
from source_rows
where {{ is_among('emar_id', 'select emar.emar_id from ' ~ ref('stg_emar') ~ ' as emar') }}
