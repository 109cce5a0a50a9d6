models:
  - name: stg_source_files
    description: One row per file that the build reads.
    columns:
      - name: source_table
        description: The table.
      - name: source_file
        description: The file or folder of parts, from the source's folder down.
      - name: format
        description: csv.gz, csv or parquet.
      - name: path
        description: Where the file was when it was read.
      - name: wanted_columns
        description: The columns that are read from it, between spaces.
