models:
  - name: comorbidities
    description: >-
      One row per episode and Elixhauser comorbidity coded for its hospital admission (Quan et al. 2005). Codes are
      assigned at discharge, so they describe the cohort and are in no state.
    columns:
      - name: episode_id
        description: '{{ doc("episode_id") }}'
      - name: subject_id
        description: '{{ doc("subject_id") }}'
      - name: comorbidity
        description: One of the 31 comorbidities, such as `renal_failure`.
