models:
  - name: int_window_rates
    description: >-
      One row per check, with the insulin rate, in units/h, just before its window opens and just before it closes.

unit_tests:
  - name: a_window_holds_its_first_minute_but_not_its_closing_minute
    model: int_window_rates
    overrides: {vars: {pinned_rules: default}}
    given:
      - {input: ref('int_unknown_insulin'), rows: []}
      - input: ref('decision_windows')
        format: csv
        rows: |
          decision_id,subject_id,opens_at,closes_at
          1,1,2150-03-01 07:55:00,2150-03-01 08:30:00
          2,1,2150-03-01 08:55:00,2150-03-01 09:30:00
      - input: ref('merged_rates')
        format: csv
        rows: |
          subject_id,feature,event_time,rate
          1,Regular Insulin rate,2150-03-01 07:55:00,1.9999999
          1,Insulin (TPN) rate,2150-03-01 08:00:00,9
          1,Regular Insulin rate,2150-03-01 08:30:00,3
    expect:
      rows:
        - {decision_id: 1, old_rate: 0, new_rate: 2}
        - {decision_id: 2, old_rate: 3, new_rate: 3}
