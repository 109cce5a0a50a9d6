"""The audit trail: where a decision came from, a patient's course, and the warehouse open to questions."""
