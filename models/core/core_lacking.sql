-- One row per feature or other fact that the source cannot give.
{{ from_source('lacking') }}
