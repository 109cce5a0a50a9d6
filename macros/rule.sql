{# The value of a rule's var: what the user gave, else the chosen preset's value, else the default.
   Unit tests set `pinned_rules` to a preset's name, so that no var given by a user can change their result. #}
{% macro rule(name) %}
    {% set presets = var('presets') %}
    {% set pinned = var('pinned_rules', '') %}
    {% set chosen = pinned or var('rules') %}
    {% if chosen is not string or chosen not in presets %}
        {{ exceptions.raise_compiler_error(
            "The var `rules` must be " ~ presets | join(' or ') ~ ", not '" ~ chosen ~ "'."
        ) }}
    {% endif %}
    {% set preset_value = presets[chosen].get(name, presets['default'][name]) %}
    {% set value = preset_value if pinned else var(name, preset_value) %}
    {% if kind_of_value(value) != kind_of_value(preset_value) %}
        {{ exceptions.raise_compiler_error(
            "The var `" ~ name ~ "` must be " ~ kind_of_value(preset_value) ~ ", not '" ~ value ~ "'."
        ) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}

{% macro kind_of_value(value) %}
    {% if value is boolean %}
        {{ return('true or false') }}
    {% elif value is number and value >= 0 %}
        {{ return('a number, 0 or more') }}
    {% elif value is sequence and value is not string and value | length > 0 and not value | reject('number') | list %}
        {{ return('a list of numbers') }}
    {% endif %}
    {{ return('something else') }}
{% endmacro %}

{# Whether a percentile limit decides which checks are decisions, or what their labels are. #}
{% macro outliers_touch_labels() %}
    {{ return(rule('trim_outliers') and (rule('trim_glucose') or rule('clip_label_rates'))) }}
{% endmacro %}
