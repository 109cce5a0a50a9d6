seeds:
  - name: paper_figures
    description: The numbers that the Insulin4RL paper gives for MIMIC-IV 3.1, to set beside a run's own.
    config:
      column_types: {paper_table: string, value: double, tolerance: double}
    columns:
      - name: place
        description: The row's place in the report, from 1.
      - name: paper_table
        description: The paper's table, which is `1`, `2` or `A2`, or `counts` for its section 5.1.
      - name: section
        description: The group of rows.
      - name: measure
        description: What is measured.
      - name: value
        description: The paper's number. A share of patients is in percent, and the dose error in units/h.
      - name: tolerance
        description: >-
          The largest difference that `titrant verify` calls close, in the value's unit. It is this project's choice,
          not the paper's.
