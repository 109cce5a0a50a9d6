-- The infusions, by our names. CareVue writes a unit with no slashes, as in mcgkgmin.
select
    subject_id,
    concept as name,
    charttime as charted_at,
    cast(null as timestamp) as ends_at,
    running_rate as rate,
    replace(replace(replace(lower(rateuom), 'kg', '/kg'), 'hr', '/hr'), 'min', '/min') as unit,
    concat_ws(', ', concat('item ', cast(itemid as string)), stopped) as place_in_source,
    left_out_reason
from {{ ref('carevue_inputs') }}
where left_out_reason is null
