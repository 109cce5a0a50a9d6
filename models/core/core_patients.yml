models:
  - name: core_patients
    description: One row per patient in the hospital.
    columns:
      - name: subject_id
        data_type: bigint
        description: The patient.
      - name: is_female
        data_type: boolean
        description: Null if it is unknown.
      - name: birth_year
        data_type: bigint
        description: On the same calendar as the times. Null if it is unknown.
      - name: year_group
        data_type: string
        description: The real years of the care, as in `2017 - 2019`, where the times are shifted.
      - name: dead_by
        data_type: timestamp
        description: For a death that has only a date, the last minute that the date can mean.
      - name: source_id
        data_type: string
        description: The source's own id of the patient.
