models:
  - name: int_dose_quality
    description: Counts of the inputevents, emar and emar_detail rows that are left out, for `data_quality`.
