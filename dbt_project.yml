name: titrant
profile: titrant
test-paths: [tests/dbt]
flags:
  send_anonymous_usage_stats: false
models:
  titrant:
    +materialized: table
