name: titrant
profile: titrant
test-paths: [tests/dbt]
vars:
  insulin_itemid: 223258
flags:
  send_anonymous_usage_stats: false
models:
  titrant:
    +materialized: table
