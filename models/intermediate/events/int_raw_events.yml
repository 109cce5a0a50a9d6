models:
  - name: int_raw_events
    description: One row per measurement, merged rate and bolus, before the rules on visibility and outliers.
