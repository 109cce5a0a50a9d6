-- Fills core_infusions.
select * from {{ ref('named_rate_spans') }}
where rate is not null
