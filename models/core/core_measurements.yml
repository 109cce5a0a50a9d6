models:
  - name: core_measurements
    description: >-
      One row per charted result of a feature. Repeats and impossible values stay in, for the rules to count.
    columns:
      - name: subject_id
        data_type: bigint
        description: The patient.
      - name: feature_code
        data_type: int
        description: The feature, by its code in the seed `features`.
      - name: charted_at
        data_type: timestamp
        description: When it was measured, by the chart.
      - name: stored_at
        data_type: timestamp
        description: When it was entered or reported, if that is known.
      - name: value
        data_type: double
        description: In the feature's unit.
      - name: glucose_mg_dl
        data_type: double
        description: The same in mg/dL, if it is a glucose.
      - name: is_preferred_sample
        data_type: boolean
        description: Whether it wins over another bedside glucose of the same minute.
      - name: source_item
        data_type: bigint
        description: The source's own number for what was measured, for `titrant explain`.
      - name: left_out_reason
        data_type: string
        description: Why the source cannot give a value, or null.
      - name: bound
        data_type: string
        description: For a result such as `<30`, its sign. The value is then that bound.
