"""Encoders of a patient's history, and the heads that turn them into policies and values."""
