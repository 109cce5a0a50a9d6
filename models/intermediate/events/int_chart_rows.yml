models:
  - name: int_chart_rows
    description: One row per chartevents row of a wanted item, converted to its feature's unit.
    columns:
      - name: left_out_reason
        description: >-
          Why the row is no event, such as the marker 999999 or an impossible glucose. Null if it is one.
