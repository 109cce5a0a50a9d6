models:
  - name: int_episode_endings
    description: >-
      One row per run of insulin, with why its episode ended: death, leaving the ICU, or coming off insulin.
