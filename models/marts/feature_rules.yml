models:
  - name: feature_rules
    description: One row per feature that the var `features` chooses, with every rule that turns its events into part of a state.
    columns:
      - name: code
        description: '{{ doc("feature_code") }}'
      - name: feature
        description: '{{ doc("feature") }}'
      - name: kind
        description: >-
          `measurement`, `rate`, `bolus` or `static` (age, gender and weight).
      - name: unit
        description: The unit of the feature's values and limits.
      - name: delay_minutes
        description: >-
          How long after an event a decision may first see it, in minutes. It keeps a decision from seeing its own
          action.
      - name: waits_for_storetime
        description: Whether a result stays hidden until it was stored in the record.
      - name: lower_limit
        description: The lowest value that a model sees, in the feature's unit. Null if there is no limit.
      - name: upper_limit
        description: The highest value that a model sees, in the feature's unit. Null if there is no limit.
      - name: clips_outliers
        description: Whether a value beyond a limit is set to the limit (true) or left out of states (false).
      - name: top_rank_count
        description: How many of the feature's newest readings have first claim on a place in a full state.
