models:
  - name: int_unknown_insulin
    description: One row per span in which a patient's insulin rate is unknown. One that never ends has the year 9000.
