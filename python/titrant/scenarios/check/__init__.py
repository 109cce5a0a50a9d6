"""How like the real records a sample is, in aggregates alone. A measure that the data cannot define is None."""
