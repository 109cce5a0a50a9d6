{# A value after the outlier rule of `rules`, a row of feature_rules: clipped, null if left out, or as it was. #}
{% macro within_limits(value, rules) -%}
    case
        when {{ value }} < {{ rules }}.lower_limit
            then case when {{ rules }}.clips_outliers then {{ rules }}.lower_limit end
        when {{ value }} > {{ rules }}.upper_limit
            then case when {{ rules }}.clips_outliers then {{ rules }}.upper_limit end
        else {{ value }}
    end
{%- endmacro %}
