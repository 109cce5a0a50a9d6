"""Writes a simulated hospital as MIMIC-IV files, with the real columns, item ids and habits."""
