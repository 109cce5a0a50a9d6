-- Fills core_unknown_rates. Every infusion here has a start and an end.
{{ no_rows({'subject_id': 'bigint', 'feature_code': 'int', 'starts_at': 'timestamp', 'ends_at': 'timestamp'}) }}
