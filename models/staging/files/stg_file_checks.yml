models:
  - name: stg_file_checks
    description: One row per source file, checked for damage before any of its rows is used.
    config:
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"
      post_hook:
        - >-
          select error('Bad input: ' || source_file || ' ' || damage || '.') from {{ this }} where damage != ''
        - "{{ inspect_every_source() }}"
    columns:
      - {name: source_file, description: "The file, from the source's folder down."}
      - {name: damage, description: What is wrong with it. Empty in a finished warehouse.}
      - {name: layout, description: "For delimited text, as JSON: its header, its decimal mark and the call that reads it."}
