models:
  - name: decisions
    description: >-
      One row per decision: a bedside glucose check in an episode, what was done to the insulin rate in its window,
      and what followed (Insulin4RL, sections 3.4 and 3.5).
    columns:
      - name: decision_id
        description: '{{ doc("decision_id") }}'
        data_tests: [unique]
      - name: subject_id
        description: '{{ doc("subject_id") }}'
      - name: episode_id
        description: '{{ doc("episode_id") }}'
      - name: step
        description: The decision's place in its episode, from 1.
      - name: decision_time
        description: '{{ doc("decision_time") }}'
      - name: glucose_mg_dl
        description: '{{ doc("glucose_mg_dl") }}'
      - name: old_rate
        description: The insulin rate just before the window opens, in units/h. It is 0 before any infusion.
      - name: new_rate
        description: The insulin rate just before the window closes, in units/h.
      - name: rate_change
        description: The new rate minus the old, in units/h.
      - name: action
        description: '{{ doc("action") }}'
      - name: action_id
        description: '{{ doc("action_id") }}'
      - name: sojourn_minutes
        description: The time to the episode's next decision, in minutes. Null for the last.
      - name: next_glucose_mg_dl
        description: The glucose at the episode's next decision, in mg/dL. Null for the last.
      - name: reward
        description: >-
          The reward that the var `reward` chooses, with no unit. By default it is the paper's, for the next glucose:
          highest, 0.51, near 113 mg/dL, and 0 for the last decision.
      - name: is_truncated
        description: >-
          Whether the step leads into time in which the insulin rate is unknown. It is then the last of its episode, but
          is not terminal, and has no reward.
      - name: is_terminal
        description: Whether this is the episode's last decision.
      - name: unlabelled_change
        description: >-
          Whether the rate moved by 0.25 units/h or more between this window and the next decision's, so that the
          reward is not due to this action alone.
      - name: is_evaluation_start
        description: >-
          Whether a policy's value is taken from here. This is the episode's first decision with insulin already
          running (its very first under the published rules). An episode may have none.
      - name: bolus_in_window_units
        description: >-
          Regular insulin given as a bolus in the window, by any route, in units. It changes no label. Null if the
          source records no injections.
      - name: age_years
        description: >-
          The patient's age in the year of the decision, in years. MIMIC-IV gives an anchor age of 91 to everyone over
          89.
      - name: is_female
        description: '{{ doc("is_female") }}'
      - name: weight_kg
        description: >-
          The latest plausible weight on an input, else the ICU stay's admission weight, else 74 (female) or 86
          (male), in kg.
      - name: alive_1d
        description: '{{ doc("alive") }}'
      - name: alive_3d
        description: '{{ doc("alive") }}'
      - name: alive_7d
        description: '{{ doc("alive") }}'
      - name: alive_14d
        description: '{{ doc("alive") }}'
      - name: alive_28d
        description: '{{ doc("alive") }}'
      - name: alive_1d_after_episode
        description: '{{ doc("alive_after_episode") }}'
      - name: alive_3d_after_episode
        description: '{{ doc("alive_after_episode") }}'
      - name: alive_7d_after_episode
        description: '{{ doc("alive_after_episode") }}'
      - name: alive_14d_after_episode
        description: '{{ doc("alive_after_episode") }}'
      - name: alive_28d_after_episode
        description: '{{ doc("alive_after_episode") }}'
      - name: split
        description: '{{ doc("split") }}'
