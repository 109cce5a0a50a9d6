models:
  - name: int_decision_demographics
    description: One row per decision, before the episode filter, with the patient's age, sex and weight at that time.
