{# The one check of the vars. dbt runs it before any model, and titrant before it starts dbt. #}
{% macro check_vars() %}
    {%- if execute -%}
        {%- do check_kinds_of_vars() -%}
        {%- do check_order_of_vars() -%}
        {%- do check_ranges_of_vars() -%}
    {%- endif -%}
{% endmacro %}

{% macro check_kinds_of_vars() %}
    {%- set defaults = dict(var('presets')['default'], rules='default', source='mimic-iv', insulin_itemid=1, wards=false) -%}
    {%- for name, default in defaults.items() if kind_of_value(var(name, default)) != kind_of_value(default) -%}
        {%- do refuse_var(name, kind_of_value(default), var(name)) -%}
    {%- endfor -%}
    {%- for name, options in {
        'rules': var('presets') | list,
        'source': known_sources() | list,
        'features': ['paper', 'extended'],
        'split_by': ['chance', 'anchor_year_group'],
    }.items() if var(name, defaults[name]) not in options -%}
        {%- do refuse_var(name, options | join(' or '), var(name)) -%}
    {%- endfor -%}
{% endmacro %}

{% macro check_ranges_of_vars() %}
    {%- set whole_numbers = {
        'check_slot_minutes': (1, 1440),
        'window_minutes_before': (0, 1440),
        'window_minutes_after': (1, 1440),
        'max_early_store_minutes': (0, 1440),
        'ward_result_wait_minutes': (0, 10080),
        'ward_window_minutes': (1, 10080),
        'rate_decimals': (1, 9),
        'survival_days': (1, 3650),
        'state_max_events': (16, 4096),
        'top_rank_glucose_readings': (1, 4096),
        'first_test_year': (1900, 2300),
        'min_glucose_mg_dl': (1, 9999),
        'max_glucose_mg_dl': (1, 9999),
    } -%}
    {%- set numbers = {
        'max_carry_hours': (0.1, 168),
        'episode_gap_hours': (0, 8760),
        'episode_padding_hours': (0, 8760),
        'state_max_days': (0.01, 365),
        'max_rewarded_hours': (0.01, 8760),
        'stop_below_rate': (0.001, 100),
        'dose_change_sizes': (0.001, 100),
        'min_weight_kg': (0.1, 1000),
        'magni_exponent': (0, 10),
        'reward_tail_slope': (0, 1),
        'validation_percent': (1, 99),
        'test_percent': (1 if rule('split_by') == 'chance' else 0, 99),
        'measurement_upper_percentile': (50, 100),
        'bolus_upper_percentile': (50, 100),
        'rate_upper_percentile': (50, 100),
        'hypoglycaemia_mg_dl': (20, 200),
        'default_female_weight_kg': (rule('min_weight_kg'), rule('max_weight_kg')),
        'default_male_weight_kg': (rule('min_weight_kg'), rule('max_weight_kg')),
    } -%}
    {%- for name in var('presets')['default'] -%}
        {%- set limits = whole_numbers.get(name) or numbers.get(name) or ((0, 100) if '_percent' in name) -%}
        {%- for value in ([] if not limits else rule(name) if rule(name) is sequence else [rule(name)]) -%}
            {%- if not limits[0] <= value <= limits[1] or (name in whole_numbers and value is not integer) -%}
                {%- set kind = 'a whole number' if name in whole_numbers else 'a number' -%}
                {%- do refuse_var(name, kind ~ ' from ' ~ limits[0] ~ ' to ' ~ limits[1], value) -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- if var('wards') and var('source') != 'mimic-iv' -%}
        {%- do refuse_var('wards', 'false for any source but mimic-iv', 'true') -%}
    {%- endif -%}
    {%- set sizes = rule('dose_change_sizes') -%}
    {%- if sizes | unique | list != sizes or sizes | length > 100 -%}
        {%- do refuse_var('dose_change_sizes', 'up to 100 different numbers', sizes) -%}
    {%- endif -%}
    {%- if rule('split_by') == 'chance' and rule('first_test_year') != var('presets')['default']['first_test_year'] -%}
        {%- do refuse_var('split_by', 'anchor_year_group for first_test_year to take effect', 'chance') -%}
    {%- endif -%}
    {%- if rule('split_by') == 'chance' and rule('validation_percent') + rule('test_percent') >= 100 -%}
        {%- do refuse_var('test_percent', 'under 100 less validation_percent', rule('test_percent')) -%}
    {%- endif -%}
{% endmacro %}

{% macro check_order_of_vars() %}
    {%- for lower, upper in [
        ('min_glucose_mg_dl', 'max_glucose_mg_dl'),
        ('measurement_lower_percentile', 'measurement_upper_percentile'),
        ('bolus_lower_percentile', 'bolus_upper_percentile'),
        ('min_rate_change', 'max_rate_change'),
        ('min_weight_kg', 'max_weight_kg'),
        ('guideline_low_mg_dl', 'guideline_high_mg_dl'),
        ('hypoglycaemia_mg_dl', 'low_normal_mg_dl'),
        ('low_normal_mg_dl', 'severe_hyperglycaemia_mg_dl'),
        ('hypoglycaemia_mg_dl', 'guideline_low_mg_dl'),
    ] if rule(lower) >= rule(upper) + (upper == 'guideline_low_mg_dl') -%}
        {%- do refuse_var(lower, 'under ' ~ upper ~ ', which is ' ~ rule(upper), rule(lower)) -%}
    {%- endfor -%}
{% endmacro %}

{% macro refuse_var(name, requirement, value) %}
    {%- do refuse_input('The var ' ~ name ~ ' must be ' ~ requirement ~ ', not ' ~ value ~ '.') -%}
{% endmacro %}
