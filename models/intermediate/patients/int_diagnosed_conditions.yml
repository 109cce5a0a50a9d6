models:
  - name: int_diagnosed_conditions
    description: >-
      One row per hospital admission and condition coded for it: an Elixhauser comorbidity, ketoacidosis or a
      hyperosmolar state.
