sources:
  - name: mimic
    description: MIMIC-IV 2.2 or 3.1, as files anywhere under the folder that MIMIC_DIR names.
    tables:
      - {name: patients, description: "Sex, age and date of death."}
      - {name: admissions, description: Hospital admissions.}
      - {name: diagnoses_icd, description: Diagnoses billed for each admission.}
      - {name: prescriptions, description: Drug orders.}
      - {name: emar, description: The electronic medication administration record.}
      - {name: emar_detail, description: The doses behind each administration.}
      - {name: d_items, description: The dictionary of ICU items.}
      - {name: icustays, description: ICU stays.}
      - {name: inputevents, description: "Infusions, boluses and feeds given in the ICU."}
      - {name: chartevents, description: Measurements charted in the ICU.}
