models:
  - name: int_rewards
    description: >-
      One row per decision, with its reward: the paper's for the next glucose (Insulin4RL, section 4.3), the same by the
      hour, hours in the guideline band, survival, or the user's own expression.
