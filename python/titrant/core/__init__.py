"""Types and helpers that every other subpackage shares."""
