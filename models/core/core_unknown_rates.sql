-- One row per span in which the rate of an infusion is not known. Spans may overlap.
{{ from_source('unknown_rates') }}
