"""Who treats a scenario's patients."""
