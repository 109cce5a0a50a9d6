"""The steps of a study. Each is skipped when it has been done with the same inputs and settings."""
