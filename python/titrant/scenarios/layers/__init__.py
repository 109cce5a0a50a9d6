"""The pieces of a scenario's networks.

Every weight is in a `Linear` that is used once per pass with stays as its first axis. That is what lets Opacus find
each patient's own gradient quickly.
"""
