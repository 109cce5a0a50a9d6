titrant:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('TITRANT_WAREHOUSE', 'warehouse.duckdb') }}"
      threads: 2
      config_options:
        # Leaves room under 4 GB for dbt itself. Larger joins and sorts spill beside the warehouse.
        memory_limit: "{{ env_var('TITRANT_MEMORY_LIMIT', '2500MB') }}"
        preserve_insertion_order: false
        autoinstall_known_extensions: false
      settings:
        TimeZone: UTC
