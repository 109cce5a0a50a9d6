models:
  - name: int_transitions
    description: >-
      One row per decision, with the time to the episode's next decision and the glucose found there (Insulin4RL,
      section 3.5).

unit_tests:
  - name: a_transition_passes_over_a_dropped_check
    model: int_transitions
    overrides: {vars: {pinned_rules: default}}
    given:
      - {input: ref('int_episode_endings'), rows: []}
      - input: ref('int_action_labels')
        format: csv
        rows: |
          episode_id,decision_time,glucose_mg_dl,old_rate,new_rate,no_decision_reason
          1,2150-03-01 08:00:00,300,0,8,
          1,2150-03-01 09:00:00,200,8,2,rate change is too large
          1,2150-03-01 10:30:00,100,2,2,
          1,2150-03-01 11:00:00,110,2.24,2.24,
    expect:
      format: csv
      rows: |
        step,sojourn_minutes,next_glucose_mg_dl,unlabelled_change,is_evaluation_start,is_terminal
        1,150,100,true,false,false
        2,30,110,false,true,false
        3,,,false,false,true
