models:
  - name: core_unrecognised
    description: One row per name, unit or sex in the source that was not recognised.
    columns:
      - name: source_table
        data_type: string
        description: The source's own name for the table.
      - name: kind
        data_type: string
        description: A name, unit, route or sex.
      - name: text
        data_type: string
        description: As the source writes it. A unit or a route follows its name.
      - name: source_rows
        data_type: bigint
        description: How many rows have it.
      - name: patients
        data_type: bigint
        description: How many patients have it.
