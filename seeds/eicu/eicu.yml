seeds:
  - name: eicu_labs
    description: The names of `lab` that are read, in lower case, with the unit that stands in for a blank one.
  - name: eicu_drugs
    description: The infusions other than insulin that are read, by the first word of their name in lower case.
