models:
  - name: domain_icu
    description: >-
      One row per insulin decision, with what the clinician could see, within the public bounds of `domain_variables`.
    columns:
      - name: patient
        description: '{{ doc("subject_id") }}'
      - name: stay
        description: '{{ doc("episode_id") }}'
      - name: step
        description: '{{ doc("domain_step") }}'
      - name: minute
        description: '{{ doc("domain_minute") }}'
      - name: action
        description: '{{ doc("action_id") }}'
      - name: age_years
        description: '{{ doc("domain_age") }}'
      - name: is_female
        description: '{{ doc("domain_is_female") }}'
      - name: weight_kg
        description: Weight at the stay's first step, in kg.
      - name: has_diabetes
        description: 1 if diabetes was among the admission's diagnoses, else 0.
      - name: glucose_mg_dl
        description: '{{ doc("glucose_mg_dl") }}'
      - name: insulin_rate
        description: The rate just before the decision's window opens, in units/h. It is not rounded.
      - name: enteral_carbs_g_h
        description: Carbohydrate from tube feeds, in g/h. 0 when none runs.
      - name: potassium_meq_l
        description: '{{ doc("domain_lab") }}'
      - name: anion_gap_meq_l
        description: '{{ doc("domain_lab") }}'
      - name: creatinine_mg_dl
        description: '{{ doc("domain_lab") }}'
      - name: lactate_mmol_l
        description: '{{ doc("domain_lab") }}'
      - name: decision_id
        description: '{{ doc("decision_id") }}'
      - name: hadm_id
        description: The hospital admission.
      - name: step_time
        description: '{{ doc("decision_time") }}'
