models:
  - name: rule_settings
    description: One row per var, with the value that this warehouse was built with.
    columns:
      - name: name
        description: The var's name. Its unit, if it has one, is in the name or in docs/dataset.md.
      - name: value
        description: The value given by the user, else by the preset, as text.
