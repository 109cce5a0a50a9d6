models:
  - name: int_infused_patients
    description: One row per patient who had an insulin infusion.
