"""Synthetic patients with a known answer: a domain, an environment and a policy, each swappable (Medkit-Learn)."""
