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
    {# Times are whole minutes, a slot is divided by, and the reward takes a power of the logarithm of glucose. #}
    {% if ('_minutes' in name or name == 'rate_decimals') and value is not integer %}
        {{ exceptions.raise_compiler_error("The var `" ~ name ~ "` must be a whole number.") }}
    {% elif name in ['check_slot_minutes', 'min_glucose_mg_dl'] and value < 1 %}
        {{ exceptions.raise_compiler_error("The var `" ~ name ~ "` must be 1 or more.") }}
    {% elif '_percentile' in name and value > 100 %}
        {{ exceptions.raise_compiler_error("The var `" ~ name ~ "` must be 100 or less.") }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}

{% macro chosen_option(name, options) %}
    {% if rule(name) not in options %}
        {{ exceptions.raise_compiler_error(
            "The var `" ~ name ~ "` must be " ~ options | join(' or ') ~ ", not '" ~ rule(name) ~ "'."
        ) }}
    {% endif %}
    {{ return(rule(name)) }}
{% endmacro %}

{% macro kind_of_value(value) %}
    {% if value is boolean %}
        {{ return('true or false') }}
    {% elif value is number and value >= 0 %}
        {{ return('a number, 0 or more') }}
    {% elif value is string %}
        {{ return('text') }}
    {% elif value is sequence and value | length > 0 and not value | reject('number') | list %}
        {{ return('a list of numbers') }}
    {% endif %}
    {{ return('something else') }}
{% endmacro %}

{# Whether a percentile limit decides which checks are decisions, or what their labels are. #}
{% macro outliers_touch_labels() %}
    {{ return(rule('trim_outliers') and (rule('trim_glucose') or rule('clip_label_rates'))) }}
{% endmacro %}
