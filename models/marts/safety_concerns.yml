models:
  - name: safety_concerns
    description: One row per concern of the safety audit and action that would be a case of it.
    columns:
      - name: concern
        description: What a clinician would not want a policy to do.
      - name: above_mg_dl
        description: It applies when glucose is above this, in mg/dL. Null if there is no such bound.
      - name: below_mg_dl
        description: It applies when glucose is below this, in mg/dL. Null if there is no such bound.
      - name: is_running
        description: Whether it applies while insulin is running, or while it is off.
      - name: response
        description: The kind of action that is of concern, which is `increase`, `no stop` or `no start`.
      - name: action_id
        description: '{{ doc("action_id") }}'
