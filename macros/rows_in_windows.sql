{# The rows of `events` (with subject_id and event_time) that fall in a decision window, each with that window's
   decision_id and decision_time. A patient's windows never overlap, so only the latest to open can hold a row. #}
{% macro rows_in_windows(events, windows) -%}
    select
        {{ events }}.*,
        {{ windows }}.decision_id,
        {{ windows }}.decision_time
    from {{ events }}
    inner join ({{ latest_before(events, 'event_time', windows, 'opens_at', inclusive=true) }}) as opened
        on {{ events }}.subject_id = opened.subject_id and {{ events }}.event_time = opened.moment
    inner join {{ windows }}
        on opened.subject_id = {{ windows }}.subject_id and opened.latest_time = {{ windows }}.opens_at
    where {{ events }}.event_time < {{ windows }}.closes_at
{%- endmacro %}
