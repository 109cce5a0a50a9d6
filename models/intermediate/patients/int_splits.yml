models:
  - name: int_splits
    description: >-
      One row per patient to split. Patients are grouped by sex and death, shuffled by the seed, and dealt 80, 10 and
      10 in a hundred to train, validation and test. Under `split_by: anchor_year_group` the later years are the test
      patients, and the others are dealt to train and validation.
