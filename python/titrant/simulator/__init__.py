"""A simulated ICU, in which what any policy would achieve is known. It is not validated for clinical use."""
