models:
  - name: core_admissions
    description: One row per record of a hospital admission, at least for the patients who were given insulin.
    columns:
      - name: subject_id
        data_type: bigint
        description: The patient.
      - name: admission_id
        data_type: bigint
        description: The hospital admission.
      - name: admitted_at
        data_type: timestamp
        description: When it began.
      - name: discharged_at
        data_type: timestamp
        description: When it ended.
      - name: died_at
        data_type: timestamp
        description: The time of a death in hospital.
      - name: ends_in_death
        data_type: boolean
        description: Whether the patient died in it. Null if that is not recorded.
      - name: is_elective
        data_type: boolean
        description: Whether it was planned.
      - name: ethnicity
        data_type: string
        description: White, Black, Hispanic or Asian, or else null.
      - name: has_medication_chart
        data_type: boolean
        description: Whether its steroids are on record.
      - name: has_diagnoses
        data_type: boolean
        description: Whether a condition with no code can be taken as absent.
      - name: followed_until
        data_type: timestamp
        description: After this a death would not be on record. Null if it always would.
