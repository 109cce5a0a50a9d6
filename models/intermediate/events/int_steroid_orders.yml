models:
  - name: int_steroid_orders
    description: One row per pharmacy order of a steroid that the var `features` chooses.
    columns:
      - name: feature_code
        description: Null if the steroid, given by this route, has no feature.
