models:
  - name: int_ward_stays
    description: One row per unbroken stretch of an admission on wards. A patient's stays never overlap.
  - name: int_ward_results
    description: One row per distinct, plausible laboratory result of a patient with a ward stay, wherever it was drawn.
  - name: int_ward_steps
    description: One row per step of a ward stay, with the time allowed for a response.
  - name: int_ward_labels
    description: One row per ward step, with the combination of treatments that was given in its window.
