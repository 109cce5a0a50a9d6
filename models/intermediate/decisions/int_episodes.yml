models:
  - name: int_episodes
    description: One row per episode before the episode filter, with every column of `episodes` but `split`.
