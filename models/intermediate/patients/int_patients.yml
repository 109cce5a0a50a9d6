models:
  - name: int_patients
    description: One row per patient whose age is known, with sex and time of death.
    columns:
      - name: birth_year
        description: The anchor year minus the anchor age, on the patient's shifted calendar.
