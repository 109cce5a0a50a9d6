# The columns listed here are the ones read. Only what is tagged optional may be absent. Anything else is ignored.
sources:
  - name: carevue
    description: The CareVue part of MIMIC-III 1.4.
    tables:
      - name: patients
        description: Sex, birth and death.
        columns:
          - name: subject_id
          - name: gender
          - name: dob
          - name: dod
      - name: admissions
        description: Hospital admissions.
        columns:
          - name: subject_id
          - name: hadm_id
          - name: admittime
          - name: dischtime
          - name: deathtime
          - name: admission_type
          - name: ethnicity
          - name: hospital_expire_flag
      - name: icustays
        description: ICU stays, each with the system that recorded it.
        columns:
          - name: subject_id
          - name: hadm_id
          - name: icustay_id
          - name: dbsource
          - name: first_careunit
          - name: intime
          - name: outtime
      - name: inputevents_cv
        description: Rates and hourly totals, charted as points.
        columns:
          - name: subject_id
          - name: icustay_id
          - name: charttime
          - name: itemid
          - name: rate
          - name: rateuom
          - name: stopped
      - name: chartevents
        description: Measurements charted in the ICU.
        columns:
          - name: subject_id
          - name: icustay_id
          - name: itemid
          - name: charttime
          - name: storetime
          - name: value
          - name: valuenum
          - {name: error, tags: [optional]}
      - name: diagnoses_icd
        description: Diagnoses billed for each admission.
        columns:
          - name: subject_id
          - name: hadm_id
          - name: icd9_code
