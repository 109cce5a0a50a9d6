seeds:
  - name: features
    description: The 140 features of a state. Their codes are fixed, whatever the data holds.
  - name: items
    description: >-
      The chartevents and inputevents items that are read, and the concept that each records. A charted value is
      multiplied by `value_factor` and divided by `value_divisor` to reach its feature's unit. `mimic_label` is for
      reading only: items are joined by id.
  - name: feeds
    description: Grams of carbohydrate and protein in each feed, per millilitre or per gram.
  - name: units
    description: The units of an amount that can be converted, in lower case, with their size in the smallest unit.
  - name: charted_units
    description: The ways of writing the unit in which MIMIC-IV charts each measurement, in lower case.
  - name: possible_values
    description: >-
      The values that each measurement can physically take, in its feature's unit. They are far wider than anything
      usual. Glucose has vars for this.
  - name: steroids
    description: The prescribed drug names that count as steroids, in lower case.
  - name: steroid_routes
    description: The routes of a steroid that are known, each as it stands in a feature's name, or `other` if it has none.
  - name: elixhauser
    description: The ICD code prefixes of the 31 Elixhauser comorbidities (Quan et al. 2005).
  - name: hyperglycaemic_crises
    description: The ICD code prefixes of diabetic ketoacidosis and the hyperosmolar state.
  - name: ethnicities
    description: How `admissions.race` is grouped. Anything else is Other / Unknown.
  - name: other_units
    description: More units that a measurement can be read in, in lower case, with the factor to its feature's unit.
