models:
  - name: int_boluses
    description: One row per bolus, from inputevents or, for steroids, from the medication chart.
