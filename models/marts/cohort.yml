models:
  - name: cohort
    description: One row per patient with a decision.
    columns:
      - name: subject_id
        description: '{{ doc("subject_id") }}'
        data_tests: [unique]
      - name: source_id
        description: The source's own id of the patient.
      - name: split
        description: '{{ doc("split") }}'
      - name: is_female
        description: '{{ doc("is_female") }}'
      - name: anchor_year_group
        description: '{{ doc("anchor_year_group") }}'
      - name: death_time
        description: >-
          The time of death in hospital, else 23:59 on the date of death. Null if no death is recorded.
      - name: episodes
        description: The number of the patient's episodes.
      - name: decisions
        description: The number of the patient's decisions.
