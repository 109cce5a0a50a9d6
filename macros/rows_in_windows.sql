{# The `columns` of each row of `events` whose event_time is in a decision window, with that window's decision_id and
   decision_time. A patient's windows never overlap, so only the latest to open can hold a row. #}
{% macro rows_in_windows(events, columns, windows) -%}
    select opened.*, {{ windows }}.decision_id, {{ windows }}.decision_time
    from ({{ latest_before(events, 'event_time', columns, windows, 'opens_at', inclusive=true) }}) as opened
    inner join {{ windows }}
        on opened.subject_id = {{ windows }}.subject_id and opened.latest_time = {{ windows }}.opens_at
    where opened.event_time < {{ windows }}.closes_at
{%- endmacro %}
