models:
  - name: int_window_boluses
    description: One row per check whose window holds a bolus of regular insulin, with the total in units.
