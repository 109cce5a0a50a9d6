models:
  - name: domain_wards
    description: >-
      One row per laboratory draw on a ward, with what was then known and the treatments that followed. It is built
      only with the var `wards`.
    columns:
      - name: patient
        description: '{{ doc("subject_id") }}'
      - name: stay
        description: "The stay: the patient's id followed by the minute at which they reached the ward."
      - name: step
        description: '{{ doc("domain_step") }}'
      - name: minute
        description: '{{ doc("domain_minute") }}'
      - name: action
        description: The treatments given in the step's window, as numbered in `ward_actions`.
      - name: age_years
        description: '{{ doc("domain_age") }}'
      - name: is_female
        description: '{{ doc("domain_is_female") }}'
      - name: glucose_mg_dl
        description: The latest laboratory glucose that was visible at this step, in mg/dL.
      - name: potassium_meq_l
        description: '{{ doc("domain_lab") }}'
      - name: sodium_meq_l
        description: '{{ doc("domain_lab") }}'
      - name: creatinine_mg_dl
        description: '{{ doc("domain_lab") }}'
      - name: urea_nitrogen_mg_dl
        description: '{{ doc("domain_lab") }}'
      - name: bicarbonate_meq_l
        description: '{{ doc("domain_lab") }}'
      - name: haemoglobin_g_dl
        description: '{{ doc("domain_lab") }}'
      - name: white_cells_k_ul
        description: '{{ doc("domain_lab") }}'
      - name: decision_id
        description: "The step: the patient's id followed by its minute."
      - name: hadm_id
        description: The hospital admission.
      - name: step_time
        description: When the draw's results were in.
