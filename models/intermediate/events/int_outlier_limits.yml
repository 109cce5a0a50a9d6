models:
  - name: int_outlier_limits
    description: >-
      One row per feature with outlier limits, which are nearest-rank percentiles of the training patients' events, in
      the feature's unit.

unit_tests:
  - name: limits_are_nearest_ranks_among_training_patients_and_spare_glucose
    model: int_outlier_limits
    overrides: {vars: {pinned_rules: default}}
    given:
      - input: ref('int_raw_events')
        format: sql
        rows: |
          with digits as (select * from (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) as digits (n))
          select 1 as subject_id, codes.code as feature_code, 1 + ones.n + 10 * tens.n + 100 * hundreds.n as raw_value
          from digits as ones, digits as tens, digits as hundreds, (values (19), (40), (113), (114)) as codes (code)
          union all
          select 2, 40, 5000
      - input: ref('int_splits')
        rows: [{subject_id: 1, split: train}, {subject_id: 2, split: test}]
      - input: ref('int_features')
        rows:
          - {code: 19, feature: Bedside Glucose, kind: measurement}
          - {code: 40, feature: Creatinine, kind: measurement}
          - {code: 113, feature: Regular Insulin bolus, kind: bolus}
          - {code: 114, feature: Regular Insulin rate, kind: rate}
    expect:
      rows:
        - {feature_code: 40, lower_limit: 1, upper_limit: 999}
        - {feature_code: 113, lower_limit: 5, upper_limit: 995}
        - {feature_code: 114, lower_limit: null, upper_limit: 995}
