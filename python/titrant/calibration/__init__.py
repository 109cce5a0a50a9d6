"""Holds each estimator against the simulator's truth."""
