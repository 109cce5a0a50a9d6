models:
  - name: attrition
    description: One row per step of the CONSORT diagram, with what is left after it. An episode filter adds a last step.
    columns:
      - name: step
        description: The step's place in the diagram, from 1.
      - name: description
        description: Who or what is left.
      - name: patients
        description: The number of patients left.
      - name: episodes
        description: The number of episodes left. Null before there are any.
      - name: decisions
        description: The number of glucose checks left. Null before there are any.
      - name: left_out_for
        description: Why this step leaves the others out.
