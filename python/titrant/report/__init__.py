"""The shareable report: aggregates only, with small counts hidden."""
