models:
  - name: episodes
    description: >-
      One row per episode: a run of insulin infusion, widened by 24 hours on both sides, that holds at least one
      decision (Insulin4RL, section 3.2) and meets the var `episode_filter`.
    columns:
      - name: episode_id
        description: '{{ doc("episode_id") }}'
        data_tests: [unique]
      - name: subject_id
        description: '{{ doc("subject_id") }}'
      - name: hadm_id
        description: The hospital admission in which the insulin began.
      - name: stay_id
        description: The ICU stay in which the insulin began.
      - name: split
        description: '{{ doc("split") }}'
      - name: starts_at
        description: The first moment at which a check belongs to the episode.
      - name: ends_at
        description: The last moment at which a check belongs to the episode.
      - name: insulin_starts_at
        description: When the run's first infusion began.
      - name: insulin_ends_at
        description: When the run's last infusion ended.
      - name: first_decision_time
        description: The time of the episode's first decision.
      - name: last_decision_time
        description: The time of the episode's last decision.
      - name: decisions
        description: The number of decisions in the episode.
      - name: end_reason
        description: >-
          `rate unknown` if the records of insulin broke off. Else `death` if the patient had died by `ends_at`, else
          `left the ICU` if no longer in an ICU then, else `off insulin`.
      - name: care_unit
        description: The first care unit of the ICU stay.
      - name: site
        description: The hospital, in a source of several.
      - name: anchor_year_group
        description: '{{ doc("anchor_year_group") }}'
      - name: age_years
        description: The patient's age at the first decision, in years.
      - name: is_female
        description: '{{ doc("is_female") }}'
      - name: weight_kg
        description: The patient's weight at the first decision, in kg.
      - name: ethnicity
        description: >-
          As reported on admission: `White`, `Black`, `Hispanic`, `Asian` or `Other / Unknown`.
      - name: is_elective
        description: Whether the admission was elective or for same-day surgery.
      - name: has_diabetes
        description: Whether diabetes, with or without complications, was coded for the admission.
      - name: has_ketoacidosis_or_hyperosmolar_state
        description: Whether diabetic ketoacidosis or a hyperosmolar state was coded for the admission.
