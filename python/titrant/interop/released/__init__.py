"""The layout in which the Insulin4RL dataset was released, written and read."""
