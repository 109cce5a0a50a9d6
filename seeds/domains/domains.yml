seeds:
  - name: domain_variables
    description: >-
      The variables of each domain, with bounds and resolutions that are public knowledge and were taken from no
      records. The row whose role is `gap` bounds the minutes between steps.
    config:
      column_types: {lower_bound: double, upper_bound: double, resolution: double}
