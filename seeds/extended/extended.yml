seeds:
  - name: extended_features
    description: >-
      What `features: extended` adds to the seed `features`. Codes go on from 140 without gaps. A bolus in the
      category `Insulin` is hidden from the decision whose window it is in.
  - name: extended_items
    description: "What `features: extended` adds to the seed `items`."
  - name: extended_steroids
    description: "What `features: extended` adds to the seed `steroids`."
