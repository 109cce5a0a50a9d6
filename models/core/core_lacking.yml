models:
  - name: core_lacking
    description: One row per feature or other fact that the source cannot give.
    columns:
      - name: kind
        data_type: string
        description: Either feature or fact.
      - name: name
        data_type: string
        description: The feature, or the fact in words.
