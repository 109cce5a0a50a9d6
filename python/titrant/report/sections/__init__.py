"""Each section yields its blocks from the run's material."""
