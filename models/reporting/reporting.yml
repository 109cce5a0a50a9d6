models:
  - name: glucose_control
    description: One row per outcome, with what was observed under the clinicians in all patients.
    columns:
      - {name: place, description: "The row's place, from 1."}
      - {name: outcome, description: As in `outcome_definitions`.}
      - {name: value, description: "A share from 0 to 1, or in the unit that the outcome's name gives."}
      - {name: patients, description: The number of patients who add to it.}

  - name: report_cohort
    description: >-
      One row per line of the paper's counts and Table 1. A patient counts once, as at the first episode; survival is
      from the last decision. Small counts are not hidden here.
    columns:
      - &place
        name: place
        description: The row's place in the report, from 1.
      - name: paper_table
        description: Either `counts` or `1`.
      - name: section
        description: The group of rows, such as `Ethnicity`.
      - name: measure
        description: What is counted or averaged.
      - name: value
        description: >-
          A count (section `Size`), a mean in the measure's unit (`Mean`), or a percentage of patients. Null if the
          run does not record it.
      - name: patients
        description: The number of patients behind a percentage.
      - name: out_of
        description: The number of patients in the cohort.
      - &paper_value
        name: paper_value
        description: The paper's number, in the unit of `value`.
      - &tolerance
        name: tolerance
        description: The largest difference that `titrant verify` calls close, in the unit of `value`.

  - name: report_episode_measures
    description: One row per episode and column of the paper's Table A2.
    columns:
      - &subject_id
        name: subject_id
        description: '{{ doc("subject_id") }}'
      - name: episode_id
        description: '{{ doc("episode_id") }}'
      - &episode_section
        name: section
        description: What is measured on an episode. Its duration runs from the first decision to the last.
      - name: value
        description: Hours, or a number of checks.

  - name: report_episodes
    description: One row per cell of the paper's Table A2.
    columns:
      - *place
      - *episode_section
      - name: measure
        description: The statistic, which is `Median`, `Mean`, `Minimum` or `Maximum`.
      - name: value
        description: The statistic over episodes, in hours or checks.
      - name: total
        description: The sum over episodes, in hours or checks.
      - *paper_value
      - *tolerance

  - name: report_decisions
    description: One row per decision, with what the report's figures group and colour it by.
    columns:
      - name: decision_id
        description: '{{ doc("decision_id") }}'
      - *subject_id
      - name: split
        description: '{{ doc("split") }}'
      - name: glucose_mg_dl
        description: '{{ doc("glucose_mg_dl") }}'
      - name: glucose_band
        description: The band of `glucose_band_edges` that the glucose is in, in mg/dL.
      - name: trend
        description: >-
          Whether glucose is `falling`, `steady` or `rising` since the previous decision. Null for an episode's first.
      - name: steady_mg_dl_per_hour
        description: The fastest change that counts as steady, in mg/dL per hour.
      - name: old_rate
        description: The insulin rate just before the window opens, in units/h.
      - name: is_running
        description: Whether insulin was running then.
      - name: rate_change
        description: The new rate minus the old, in units/h.
      - name: action_kind
        description: One of `maintain`, `stop`, `decrease` and `increase`.
      - name: hours_left
        description: The time to the episode's last decision, in hours.
      - name: died_within_28_days
        description: Whether the patient died within 28 days of the decision. Null if `survival_days` lacks 28.

  - name: report_histograms
    description: One row per bar of the paper's figure 3.
    columns:
      - name: quantity
        description: Either `interval`, the time to the next decision, or `dose change`.
      - name: centre
        description: The middle of the bar, in minutes or units/h.
      - name: width
        description: The width of the bar, in minutes or units/h.
      - name: is_open_ended
        description: Whether the bar also holds everything above it.
      - name: decisions
        description: The number of decisions in the bar.

  - name: report_limits
    description: One row per limit of the design that decisions and episodes can count.
    columns: &limit_columns
      - name: finding
        description: What is counted.
      - name: cases
        description: The number of times that it happened.
      - name: out_of
        description: The number of times that it could have.

  - name: report_source_limits
    description: >-
      One row per limit of the design that only the source rows can count, so an imported run lacks it. A change is
      one of `min_rate_change` or more.
    columns: *limit_columns
