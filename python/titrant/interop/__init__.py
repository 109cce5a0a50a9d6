"""The ways to and from other tools: the released Insulin4RL layout, MEDS and d3rlpy."""
