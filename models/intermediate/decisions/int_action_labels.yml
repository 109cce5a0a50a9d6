models:
  - name: int_action_labels
    description: >-
      One row per check, labelled maintain, stop or change from the rates at the two ends of its window (Insulin4RL,
      section 3.4).
    columns:
      - name: no_decision_reason
        description: >-
          Why the check is no decision, such as a change of more than 5.5 units/h. Null if it is one.

unit_tests:
  - name: labels_at_the_edges_of_each_class
    model: int_action_labels
    overrides: {vars: {pinned_rules: default}}
    given:
      - input: ref('int_window_rates')
        format: csv
        rows: |
          subject_id,old_rate,new_rate
          1,0,0.09
          1,0.1,0.09
          1,20,0
          1,0,0.2
          1,1,1.24
          1,0.35,0.1
          1,1,1.75
          1,1,1.76
          1,5,2.5
          1,1,6.5
          1,8,2.49
      - input: ref('int_patients')
        rows: [{subject_id: 1}]
      - input: ref('actions')
        format: csv
        rows: |
          action_id,action,dose_change
          0,maintain,0
          1,stop,0
          2,change,-5
          4,change,-3
          5,change,-2
          8,change,-0.5
          9,change,0.5
          10,change,1
          15,change,5
    expect:
      format: csv
      rows: |
        old_rate,new_rate,action,action_id,no_decision_reason
        0,0.09,maintain,0,
        0.1,0.09,stop,1,
        20,0,stop,1,
        0,0.2,maintain,0,
        1,1.24,maintain,0,
        0.35,0.1,change,8,
        1,1.75,change,9,
        1,1.76,change,10,
        5,2.5,change,5,
        1,6.5,change,15,
        8,2.49,change,2,rate change is too large
