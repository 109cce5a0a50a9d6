-- One row per name, unit or sex in the source that was not recognised.
{{ from_source('unrecognised') }}
