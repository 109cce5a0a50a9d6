models:
  - name: int_feature_visibility
    description: >-
      One row per feature: the part of `feature_rules` that needs no patient's data.
