"""Offline learning: one loss per algorithm, one training loop, and the models on disk."""
