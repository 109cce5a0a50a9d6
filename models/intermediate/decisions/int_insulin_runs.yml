models:
  - name: int_insulin_runs
    description: >-
      One row per run of insulin infusion, which ends when the rate is 0 for more than 48 hours. Its episode reaches
      24 hours further on both sides.

unit_tests:
  - name: a_run_ends_after_more_than_48_hours_off_every_line
    model: int_insulin_runs
    overrides: {vars: {pinned_rules: default}}
    given:
      - {input: ref('int_unknown_insulin'), rows: []}
      - input: ref('int_insulin_infusions')
        format: csv
        rows: |
          subject_id,starts_at,ends_at
          1,2150-03-02 08:00:00,2150-03-02 12:00:00
          1,2150-03-02 09:00:00,2150-03-02 10:00:00
          1,2150-03-04 12:00:00,2150-03-04 13:00:00
          1,2150-03-06 13:01:00,2150-03-06 14:00:00
    expect:
      rows:
        - {starts_at: "2150-03-01 08:00:00", ends_at: "2150-03-05 13:00:00"}
        - {starts_at: "2150-03-05 13:01:00", ends_at: "2150-03-07 14:00:00"}
