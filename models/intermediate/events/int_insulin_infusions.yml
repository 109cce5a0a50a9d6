models:
  - name: int_insulin_infusions
    description: >-
      One row per delivered stretch of regular insulin infusion, leaving out insulin in nutrition bags.
