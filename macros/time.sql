{% macro add_minutes(time, minutes) -%}
    ({{ time }} + ({{ minutes }}) * interval '1' minute)
{%- endmacro %}

{% macro minutes_between(earlier, later) -%}
    ({{ epoch_minutes(later) }} - {{ epoch_minutes(earlier) }})
{%- endmacro %}

{% macro round_up_time(time, minutes) -%}
    {{ add_minutes(time, 'mod(%s - mod(%s, %s), %s)' | format(minutes, epoch_minutes(time), minutes, minutes)) }}
{%- endmacro %}

{# An id that sorts by patient, then time, and needs no global sort: the patient's id, followed by
   eight digits of minutes since 2100. It fits a BIGINT for patient ids up to 92 billion. #}
{% macro patient_time_id(subject_id, time) -%}
    ({{ subject_id }} * 100000000 + {{ minutes_between("timestamp '2100-01-01 00:00:00'", time) }})
{%- endmacro %}
