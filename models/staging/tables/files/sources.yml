# The columns listed here are the ones read. Only what is tagged optional may be absent. Anything else is ignored.
sources:
  - name: tables
    description: Any hospital's records as plain tables. docs/sources.md describes them.
    tables:
      - name: patients
        description: One row per patient.
        columns:
          - name: patient_id
          - name: sex
          - {name: death_time, tags: [optional]}
          - {name: ethnicity, tags: [optional]}
          - {name: followed_until, tags: [optional]}
      - name: stays
        description: One row per ICU stay.
        columns:
          - name: patient_id
          - name: stay_id
          - name: start_time
          - name: end_time
          - name: age_years
          - {name: weight_kg, tags: [optional]}
          - {name: care_unit, tags: [optional]}
          - {name: site, tags: [optional]}
      - name: measurements
        description: Bedside checks and laboratory results.
        columns:
          - name: patient_id
          - name: time
          - name: name
          - name: value
          - name: unit
          - {name: known_at, tags: [optional]}
      - name: infusions
        description: Rates, each with an end or charted as a point.
        columns:
          - name: patient_id
          - name: time
          - name: name
          - name: rate
          - name: unit
          - {name: end_time, tags: [optional]}
      - name: doses
        description: Doses that were given at once.
        config: {tags: [optional]}
        columns:
          - name: patient_id
          - name: time
          - name: name
          - name: amount
          - name: unit
          - {name: route, tags: [optional]}
      - name: diagnoses
        description: ICD codes.
        config: {tags: [optional]}
        columns:
          - name: patient_id
          - name: stay_id
          - name: icd_code
          - name: icd_version
      - name: names
        description: The hospital's words for ours.
        config: {tags: [optional]}
        columns:
          - name: local_name
          - name: name
