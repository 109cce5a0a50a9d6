models:
  - name: events
    description: >-
      One row per measurement, change of infusion rate or bolus of a cohort patient. States are built from these.
    columns:
      - name: subject_id
        description: '{{ doc("subject_id") }}'
      - name: event_time
        description: When the sample was taken, the rate changed or the dose was given.
      - name: visible_at
        description: The first moment at which a decision may see the event, by the rule in `feature_rules`.
      - name: feature_code
        description: '{{ doc("feature_code") }}'
      - name: feature
        description: '{{ doc("feature") }}'
      - name: raw_value
        description: >-
          The value as recorded, in the unit that `feature_rules` gives. A rate is the total of all lines then
          running.
      - name: value
        description: >-
          The value that a model sees, in the same unit. An outlying dose is clipped; an outlying measurement is null.

unit_tests:
  - name: each_event_follows_its_features_rule
    model: events
    given:
      - input: ref('int_raw_events')
        format: csv
        rows: |
          subject_id,feature_code,event_time,stored_at,raw_value
          1,40,2150-03-01 04:00:00,2150-03-01 05:30:00,900
          1,40,2150-03-01 06:00:00,2150-03-01 05:00:00,901
          1,114,2150-03-01 07:00:00,2150-03-01 07:00:00,30
          2,114,2150-03-01 07:00:00,2150-03-01 07:00:00,1
      - input: ref('feature_rules')
        rows:
          - {code: 40, delay_minutes: 0, waits_for_storetime: true, upper_limit: 900, clips_outliers: false}
          - {code: 114, delay_minutes: 6, waits_for_storetime: false, upper_limit: 20, clips_outliers: true}
      - input: ref('cohort')
        rows: [{subject_id: 1}]
    expect:
      rows:
        - {raw_value: 900, visible_at: "2150-03-01 05:30:00", value: 900}
        - {raw_value: 901, visible_at: "2150-03-01 06:00:00", value: null}
        - {raw_value: 30, visible_at: "2150-03-01 07:06:00", value: 20}
