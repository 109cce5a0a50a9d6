{# The columns of decision_groups by which results are broken down. #}
{% macro groupings() %}
    {{ return(['sex', 'age', 'diabetes', 'ethnicity', 'glucose_band'] + ['site'] * (source_prefix() in ['tables', 'eicu'])) }}
{% endmacro %}
