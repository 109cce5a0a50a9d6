seeds:
  - name: carevue_items
    description: >-
      The items of CHARTEVENTS and INPUTEVENTS_CV that are read. CareVue seldom charts a result's unit, so it is given
      here. Item 1529 repeats 811, and is not read.
