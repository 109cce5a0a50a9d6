models:
  - name: stg_emar
    description: One row per bedside record of a prescribed steroid, whether or not the dose was given.
    columns:
      - name: subject_id
        description: The patient.
      - name: emar_id
        description: The bedside record.
      - name: pharmacy_id
        description: The pharmacy order, which links a prescription to its administrations.
      - name: charttime
        description: When the dose was given or withheld.
      - name: event_txt
        description: What happened, such as Administered or Not Given.
