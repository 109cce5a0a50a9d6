models:
  - name: int_features
    description: One row per feature that the var `features` chooses.
