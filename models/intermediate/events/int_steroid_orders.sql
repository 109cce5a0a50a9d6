-- One row per pharmacy order of a chosen steroid, with its feature if its route has one.
with steroids as (
    {{ seed_rows('steroids', has_extended_features()) }}
)

-- One order can have several prescription rows (the drug and its diluent), which must not multiply the dose.
select
    prescriptions.subject_id,
    prescriptions.pharmacy_id,
    min(features.code) as feature_code
from {{ ref('stg_prescriptions') }} as prescriptions
inner join steroids on lower(trim(prescriptions.drug)) = steroids.drug
left join {{ ref('int_features') }} as features
    on features.feature = steroids.concept || case upper(trim(prescriptions.route))
        when 'IV' then '_IV bolus'
        when 'PO' then '_PO_or_NG bolus'
        when 'PO/NG' then '_PO_or_NG bolus'
    end
group by prescriptions.subject_id, prescriptions.pharmacy_id
