models:
  - name: merged_rates
    description: >-
      One row per infused feature and minute at which an infusion of it starts or ends, for every patient who had an
      insulin infusion. Lines that run together are added exactly, so the last to end leaves 0.
    columns:
      - name: subject_id
        description: '{{ doc("subject_id") }}'
      - name: feature_code
        description: '{{ doc("feature_code") }}'
      - name: feature
        description: '{{ doc("feature") }}'
      - name: event_time
        description: When an infusion started or ended.
      - name: rate
        description: >-
          The total of the rates running from this minute on, in the unit that `feature_rules` gives (units/h for
          insulin).
