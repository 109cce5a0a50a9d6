models:
  - name: actions
    description: One row per action that a policy can choose.
    columns:
      - name: action_id
        description: '{{ doc("action_id") }}'
      - name: action
        description: '{{ doc("action") }}'
      - name: dose_change
        description: The change of rate that the action stands for, in units/h. It is 0 for maintain and stop.
      - name: min_old_rate
        description: >-
          The lowest insulin rate at which the action is possible, in units/h. A decrease is possible if the smallest
          change in its class would leave the infusion running.

unit_tests:
  - name: a_decrease_is_possible_if_the_edge_of_its_class_leaves_insulin_running
    model: actions
    overrides: {vars: {pinned_rules: default}}
    given: []
    expect:
      format: csv
      rows: |
        action_id,dose_change,min_old_rate
        0,0,0
        1,0,0.1
        2,-5,4.6
        3,-4,3.6
        4,-3,2.6
        5,-2,1.85
        6,-1.5,1.35
        7,-1,0.85
        8,-0.5,0.35
        9,0.5,0
        10,1,0
        11,1.5,0
        12,2,0
        13,3,0
        14,4,0
        15,5,0
