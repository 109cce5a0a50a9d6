models:
  - name: glucose_rewards
    description: One row per whole glucose value that a check can have, with the reward for reaching it.
    columns:
      - name: glucose_mg_dl
        description: The glucose at the next decision, in mg/dL.
      - name: reward
        description: The reward for that glucose, with no unit, by the same formula as `decisions.reward`.
