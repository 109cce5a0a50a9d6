seeds:
  - name: domain_variables
    description: >-
      The variables of each domain, with bounds and resolutions that are public knowledge and were taken from no
      records. The row whose role is `gap` bounds the minutes between steps.
    config:
      column_types: {lower_bound: double, upper_bound: double, resolution: double}
  - name: ward_labs
    description: The labevents items that are read, and the variable of each. `mimic_label` is for reading only.
    config: &only_for_wards
      tags: [wards]
  - name: ward_drugs
    description: How the name of a medication begins, in lower case and whole words, and the treatment that it is.
    config: *only_for_wards
  - name: ward_given_events
    description: The values of `emar.event_txt` which mean that the patient received the drug.
    config: *only_for_wards
  - name: ward_actions
    description: The eight combinations of the three ward treatments.
    config: *only_for_wards
  - name: non_ward_units
    description: >-
      The care units that are no wards, as `like` patterns in lower case. MIMIC-IV counts its two neurological
      step-down units among the ICU stays.
    config: *only_for_wards
