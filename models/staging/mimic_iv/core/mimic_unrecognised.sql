-- Fills core_unrecognised. Items are joined by number, so there are no names to miss.
{{ no_rows({
    'source_table': 'string', 'kind': 'string', 'text': 'string', 'source_rows': 'bigint', 'patients': 'bigint'
}) }}
