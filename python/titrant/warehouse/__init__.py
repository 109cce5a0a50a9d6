"""Building the warehouse with dbt, and reading it. The only code that opens DuckDB."""
