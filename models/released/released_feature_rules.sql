{{ config(enabled=var('importing', false)) }}

-- Stands for `feature_rules`. The outlier limits were applied before the files were written.
select
    *,  -- noqa: AM04
    cast(null as double) as lower_limit,
    cast(null as double) as upper_limit
from {{ ref('int_feature_visibility') }}
