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

    # For a cluster, copy this file and change what differs. See docs/spark.md.
    spark:
      type: spark
      method: session
      host: unused
      schema: titrant
      threads: 2
      server_side_parameters:
        spark.master: "{{ env_var('TITRANT_SPARK_MASTER', 'local[*]') }}"
        spark.driver.memory: "{{ env_var('TITRANT_SPARK_MEMORY', '3g') }}"
        spark.driver.host: 127.0.0.1
        spark.sql.catalogImplementation: "{{ env_var('TITRANT_SPARK_CATALOG', 'hive') }}"
        spark.sql.shuffle.partitions: "16"
        spark.local.dir: spark-warehouse/_spill
        # A failed task's log line can quote a patient's value, and so can the web pages.
        spark.log.level: "OFF"
        spark.executor.syncLogLevel.enabled: "true"
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"
