models:
  - name: int_steroid_records
    description: One row per distinct record on the medication chart of a steroid that the var `features` chooses.
