models:
  - name: int_chart_quality
    description: Counts of the chartevents rows that are left out or doubtful, for `data_quality`.
