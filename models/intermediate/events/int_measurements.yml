models:
  - name: int_measurements
    description: >-
      One row per distinct patient, time, feature and value, for patients who had an insulin infusion.
    columns:
      - name: stored_at
        description: When the result first entered the record, or its chart time if that is not known.
