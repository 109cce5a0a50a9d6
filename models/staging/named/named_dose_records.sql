-- One row per distinct dose of the source, in its feature's unit or with the reason why it cannot be.
{% set under_the_skin = ['SC', 'S/C', 'SQ', 'SubQ', 'Sub-Q', 'Subcut', 'Sub-cut', 'Subcutaneous'] %}
{% set by_vein = ['IV', 'I/V', 'Intravenous', 'IV push', 'IVP', 'IV bolus'] %}
{% set by_gut = ['PO', 'NG', 'PO/NG', 'Oral', 'Enteral'] %}
{% set is_insulin = is_one_of('doses.name', ['Regular Insulin']) %}

with doses as (
    select
        subject_id,
        name,
        given_at,
        amount,
        unit,
        route,
        {{ is_one_of('route', under_the_skin) }} as is_subcutaneous,
        case
            when {{ is_one_of('route', under_the_skin) }} then '_sc'
            when {{ is_one_of('route', by_vein) }} then '_iv'
            when {{ is_one_of('route', by_gut) }} then '_po_or_ng'
        end as route_key,
        count(*) as source_rows
    from {{ ref(source_prefix() ~ '_given') }}
    group by all
),

boluses as (
    select * from {{ ref('named_features') }}
    where kind = 'bolus'
),

-- Some features have the route in their name.
routed as (
    select split_part(name_key, '_', 1) as drug_key from boluses
    where instr(name_key, '_') > 0
),

named as (
    select
        doses.*,
        coalesce(by_route.name_key, {{ keyword('doses.name') }}) as name_key,
        by_route.name_key is null
        and {{ is_among(keyword('doses.name'), 'select routed.drug_key from routed') }}
        and not coalesce({{ is_insulin }} and doses.route_key in ('_iv', '_sc'), false)
            as lacks_route
    from doses
    left join boluses as by_route
        on concat({{ keyword('doses.name') }}, coalesce(doses.route_key, '?')) = by_route.name_key
)

select
    named.subject_id,
    named.name,
    named.unit,
    named.route,
    named.source_rows,
    boluses.feature_code,
    named.given_at,
    case when boluses.ignores_amount then 1 else named.amount * (units.size / boluses.unit_size) end as amount,
    named.is_subcutaneous and coalesce(boluses.feature like '%Insulin%', false) as is_subcutaneous,
    named.lacks_route,
    case
        when named.lacks_route and (boluses.feature_code is null or named.route is not null)
            then 'route is not recognised'
        when boluses.feature_code is null then 'name is not recognised'
        when named.amount <= 0 then 'amount is 0 or less'
        when boluses.ignores_amount then null
        when not {{ is_finite('named.amount') }} then 'amount is missing or not a number'
        when units.size is null then 'unit is not recognised'
    end as left_out_reason
from named
left join boluses on named.name_key = boluses.name_key
left join {{ ref('units') }} as units
    on {{ keyword('named.unit') }} = units.unit and boluses.quantity = units.quantity and units.only_for_concept is null
