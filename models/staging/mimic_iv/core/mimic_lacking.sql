-- Fills core_lacking. The features are those that MIMIC-IV has.
{{ no_rows({'kind': 'string', 'name': 'string'}) }}
