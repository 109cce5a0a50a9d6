"""Offline reinforcement learning on ICU insulin infusions."""
