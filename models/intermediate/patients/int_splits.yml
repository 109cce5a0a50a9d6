models:
  - name: int_splits
    description: >-
      One row per patient to split. Patients are grouped by sex and death, shuffled by the seed, and dealt 80, 10 and
      10 in a hundred to train, validation and test.
