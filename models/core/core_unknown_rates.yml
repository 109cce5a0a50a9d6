models:
  - name: core_unknown_rates
    description: One row per span in which the rate of an infusion is not known. Spans may overlap.
    columns:
      - name: subject_id
        data_type: bigint
        description: The patient.
      - name: feature_code
        data_type: int
        description: The feature, by its code in the seed `features`.
      - name: starts_at
        data_type: timestamp
        description: When it began.
      - name: ends_at
        data_type: timestamp
        description: When the rate is known again. Null if it never is.
