-- One row per feature that the var `features` chooses.
-- The simulator runs this without a warehouse, so it may use only seeds, vars and plain macros.
{{ seed_rows('features', has_extended_features()) }}
