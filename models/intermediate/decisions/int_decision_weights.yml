models:
  - name: int_decision_weights
    description: >-
      One row per check, with the latest weight of 20 to 400 kg on an input that began before its window opened, else
      the first in the ICU stay nearest to it.
    columns:
      - name: weight_kg
        description: In kg. Null if neither exists.
