models:
  - name: core_stays
    description: One row per ICU stay in the hospital.
    columns:
      - name: subject_id
        data_type: bigint
        description: The patient.
      - name: admission_id
        data_type: bigint
        description: The hospital admission.
      - name: stay_id
        data_type: bigint
        description: The ICU stay.
      - name: care_unit
        data_type: string
        description: The first unit.
      - name: entered_at
        data_type: timestamp
        description: When it began. Null if no record says.
      - name: left_at
        data_type: timestamp
        description: When it ended.
      - name: site
        data_type: string
        description: The hospital, in a source of several.
      - name: age_years
        data_type: bigint
        description: The age in this stay, where the patient's year of birth cannot give it.
