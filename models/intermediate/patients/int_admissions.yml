models:
  - name: int_admissions
    description: >-
      One row per hospital admission, with its type and the patient's ethnicity grouped as in the paper's Table 1.
