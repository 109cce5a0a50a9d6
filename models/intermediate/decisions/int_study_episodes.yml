models:
  - name: int_study_episodes
    description: One row per episode for which the var `episode_filter` is true. With no filter, every episode.
