name: titrant
profile: titrant
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

on-run-start: "{{ check_vars() }}{{ set_up_spark() }}"

vars:
  rules: default  # or `published`: the rules of the released Insulin4RL dataset
  source: mimic-iv  # or mimic-iii, eicu, tables. See docs/sources.md.
  insulin_itemid: 223258
  wards: false  # also read transfers and labevents, and build domain_wards

  # Each name under `default` is a var. Set it with --vars, which wins over either preset. See docs/dataset.md.
  presets:
    default:
      # A study of one's own. See docs/own-study.md.
      episode_filter: ""  # a SQL condition on the columns of `episodes`
      split_by: chance  # or anchor_year_group
      first_test_year: 2017
      features: extended  # or paper

      # Events
      missing_value_marker: 999999
      min_glucose_mg_dl: 10
      max_glucose_mg_dl: 2000
      labs_wait_for_storetime: true
      hide_insulin_bolus: true
      drop_impossible_values: true
      drop_unknown_units: true
      max_early_store_minutes: 60
      trust_stated_rate: true
      match_steroids_by_name: true
      max_carry_hours: 4  # how long a rate that was charted as a point holds

      # Outliers
      trim_outliers: true
      trim_glucose: false
      clip_label_rates: false
      measurement_lower_percentile: 0.1
      measurement_upper_percentile: 99.9
      bolus_lower_percentile: 0.5
      bolus_upper_percentile: 99.5
      rate_upper_percentile: 99.5

      # Episodes, checks and windows
      episode_gap_hours: 48
      episode_padding_hours: 24
      check_slot_minutes: 5
      preferred_glucose_itemid: 226537  # whole blood, which is more accurate than a finger stick
      keep_checks_before_first_infusion: true
      keep_checks_after_death: false
      window_minutes_before: 5
      window_minutes_after: 30

      # Actions, in units/h
      rate_decimals: 6
      stop_below_rate: 0.1
      min_rate_change: 0.25
      max_rate_change: 5.5
      keep_change_at_limit: true
      dose_change_sizes: [0.5, 1, 1.5, 2, 3, 4, 5]

      # Rewards and outcomes
      reward: magni  # or magni_per_hour, guideline_band, survival_28d, or a SQL expression
      max_rewarded_hours: 4
      death_counts_hours: 20
      guideline_low_mg_dl: 140
      guideline_high_mg_dl: 200
      magni_scale: 1.509
      magni_exponent: 1.084
      magni_offset: 5.381
      best_reward: 0.51
      reward_tail_slope: 0.1
      survival_days: [1, 3, 7, 14, 28]
      use_earliest_death: true
      reconcile_deaths: true
      evaluate_from_first_decision_on_insulin: true

      # Patients
      min_weight_kg: 20
      max_weight_kg: 400
      default_female_weight_kg: 74
      default_male_weight_kg: 86
      split_seed: 0
      validation_percent: 10
      test_percent: 10

      # States
      state_max_events: 400
      state_max_days: 7
      top_rank_glucose_readings: 24

      # The safety audit
      hypoglycaemia_mg_dl: 70
      low_normal_mg_dl: 100
      severe_hyperglycaemia_mg_dl: 250
      glucose_band_edges: [70, 100, 140, 180, 250]
      age_band_edges: [50, 65, 80]

      # The wards domain
      ward_needs_emar: true
      ward_result_wait_minutes: 120
      ward_window_minutes: 360

      # Warnings only
      max_plausible_insulin_rate: 50
      warn_from_percent: 1

    published:
      features: paper
      keep_checks_before_first_infusion: false
      trim_glucose: true
      clip_label_rates: true
      labs_wait_for_storetime: false
      hide_insulin_bolus: false
      top_rank_glucose_readings: 1
      evaluate_from_first_decision_on_insulin: false
      keep_change_at_limit: false
      use_earliest_death: false
      reconcile_deaths: false
      keep_checks_after_death: true
      drop_impossible_values: false
      drop_unknown_units: false
      max_early_store_minutes: 0
      trust_stated_rate: false
      match_steroids_by_name: false

models:
  titrant:
    +materialized: table
    intermediate:
      +materialized: view  # A step that is costly or read more than once says that it is a table.
    # On DuckDB only a reader pays for these. On Spark they are tables, so that the cluster does the work.
    # What titrant's Python reads. It makes these into temporary views, so that they also work on an older warehouse.
    export:
      +materialized: ephemeral
    staging:
      mimic_iv:
        +enabled: &from_mimic_iv "{{ (var('source', 'mimic-iv') == 'mimic-iv') | as_bool }}"
        events:
          +materialized: view
        core:
          +materialized: ephemeral  # Each becomes part of its table in models/core.
          wards:
            +enabled: &with_wards "{{ var('wards', false) | as_bool }}"
        explain:
          +materialized: ephemeral
      mimic_iii:
        +enabled: &from_mimic_iii "{{ (var('source', 'mimic-iv') == 'mimic-iii') | as_bool }}"
        <<: &translating {+materialized: view, files: {+materialized: table}}
      eicu:
        +enabled: &from_eicu "{{ (var('source', 'mimic-iv') == 'eicu') | as_bool }}"
        <<: *translating
      tables:
        +enabled: "{{ (var('source', 'mimic-iv') == 'tables') | as_bool }}"
        <<: *translating
      # What those three share: they name what was measured or given, and its unit.
      named:
        +enabled: "{{ (var('source', 'mimic-iv') != 'mimic-iv') | as_bool }}"
        +materialized: view
      insulin4rl:
        +enabled: &when_importing "{{ var('importing', false) | as_bool }}"
    core:
      +materialized: view
      +contract: {enforced: true}
      wards:
        +enabled: *with_wards
      prepared:
        +enabled: *when_importing
    # For a source that arrives as checks and states, each of these stands in for the model of the same name.
    prepared:
      +enabled: *when_importing
    reporting:
      +materialized: &when_read "{{ 'view' if target.type == 'duckdb' else 'table' }}"
    domains:
      domain_icu:
        +materialized: *when_read

seeds:
  titrant:
    features:
      +column_types: {code: int}
    items:
      +column_types: {itemid: bigint, value_factor: double, value_divisor: double}
    extended:
      extended_features:
        +column_types: {code: int}
      extended_items:
        +column_types: {itemid: bigint, value_factor: double, value_divisor: double}
    feeds:
      +column_types: {itemid: bigint, carbs_g: double, protein_g: double}
    possible_values:
      +column_types: {lower_bound: double, upper_bound: double}
    units:
      +column_types: {size: double}
    other_units:
      +enabled: "{{ (var('source', 'mimic-iv') != 'mimic-iv') | as_bool }}"
      +column_types: {factor: double}
    mimic_iii:
      +enabled: *from_mimic_iii
    eicu:
      +enabled: *from_eicu

data_tests:
  titrant:
    staging:
      +enabled: *from_mimic_iv
    plausibility:
      # One odd record must not stop a build. Its rows are kept in the warehouse, for someone to look at.
      +severity: warn
      +store_failures: true
      +schema: plausibility
      staging:
        +enabled: *from_mimic_iv
