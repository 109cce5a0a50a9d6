-- Makes titrant's plain tables from CLIF 2.1. Run it with DuckDB in the folder of the clif_*.parquet files.
-- It follows CLIF's public data dictionary, and has met no real rows.
-- noqa: disable=RF04,RF05,AM04,AL05,ST05
set timezone = 'UTC';

create view admissions as select * from 'clif_hospitalization.parquet';

create view stays as
select
    admissions.patient_id,
    adt.hospitalization_id,
    concat(adt.hospitalization_id, ' ', adt.in_dttm) as stay_id,
    adt.in_dttm as start_time,
    adt.out_dttm as end_time,
    admissions.age_at_admission as age_years,
    weights.weight_kg,
    adt.location_type as care_unit,
    adt.hospital_id as site
from 'clif_adt.parquet' as adt
inner join admissions on adt.hospitalization_id = admissions.hospitalization_id
left join (
    select
        hospitalization_id,
        min_by(vital_value, recorded_dttm) as weight_kg
    from 'clif_vitals.parquet'
    where vital_category = 'weight_kg'
    group by hospitalization_id
) as weights on adt.hospitalization_id = weights.hospitalization_id
where lower(adt.location_category) = 'icu';

copy stays to 'stays.parquet';

copy (
    select
        people.patient_id,
        any_value(people.sex_category) as sex,
        any_value(people.death_dttm) as death_time,
        any_value(if(people.ethnicity_category = 'Hispanic', 'Hispanic', people.race_category)) as ethnicity,
        max(admissions.discharge_dttm) as followed_until
    from 'clif_patient.parquet' as people
    inner join admissions on people.patient_id = admissions.patient_id
    group by people.patient_id
) to 'patients.parquet';

-- The text of a result keeps readings such as <30.
copy (
    select
        admissions.patient_id,
        labs.lab_collect_dttm as time,
        labs.lab_category as name,
        if(regexp_matches(labs.lab_value, '^[<>]=? *[0-9.]+$'), labs.lab_value, cast(labs.lab_value_numeric as text))
            as value,
        nullif(labs.reference_unit, '(no units)') as unit,
        labs.lab_result_dttm as known_at
    from 'clif_labs.parquet' as labs
    inner join admissions on labs.hospitalization_id = admissions.hospitalization_id
    where labs.lab_category is not null and labs.lab_collect_dttm is not null
) to 'measurements.parquet';

-- A stop often repeats the dose that ran until then.
copy (
    select
        admissions.patient_id,
        drips.admin_dttm as time,
        drips.med_category as name,
        if(drips.mar_action_category = 'stop', 0, drips.med_dose) as rate,
        drips.med_dose_unit as unit
    from 'clif_medication_admin_continuous.parquet' as drips
    inner join admissions on drips.hospitalization_id = admissions.hospitalization_id
    where drips.med_category is not null and (drips.mar_action_category = 'stop' or drips.med_dose is not null)
) to 'infusions.parquet';

-- CLIF 2.1 has no category for injected insulin or dextrose. Those keep their own names: add them to names.csv.
copy (
    select
        admissions.patient_id,
        doses.admin_dttm as time,
        coalesce(doses.med_category, doses.med_name) as name,
        doses.med_dose as amount,
        doses.med_dose_unit as unit,
        -- Its category `im` also covers injections under the skin.
        if(doses.med_route_category = 'im' and doses.med_name ilike '%insulin%', 'SC', doses.med_route_category)
            as route
    from 'clif_medication_admin_intermittent.parquet' as doses
    inner join admissions on doses.hospitalization_id = admissions.hospitalization_id
    where doses.mar_action_category in ('given', 'bolus')
) to 'doses.parquet';

copy (
    select
        stays.patient_id,
        stays.stay_id,
        codes.diagnosis_code as icd_code,
        codes.diagnosis_code_format as icd_version
    from 'clif_hospital_diagnosis.parquet' as codes
    inner join stays on codes.hospitalization_id = stays.hospitalization_id
) to 'diagnoses.parquet';

-- Other categories, such as potassium and propofol, are titrant's names already.
copy (
    select * from (
        values
        ('glucose_fingerstick', 'Bedside Glucose'),
        ('glucose_serum', 'Glucose'),
        ('alkaline_phosphatase', 'ALP'),
        ('bicarbonate', 'HCO3'),
        ('bilirubin_total', 'Bilirubin'),
        ('bun', 'Urea'),
        ('calcium_total', 'Calcium'),
        ('calcium_ionized', 'Ionised Calcium'),
        ('hemoglobin', 'Haemoglobin'),
        ('pco2_arterial', 'Blood Gas pCO2'),
        ('po2_arterial', 'Blood Gas pO2'),
        ('ph_arterial', 'pH'),
        ('so2_arterial', 'Blood Gas SpO2'),
        ('platelet_count', 'Platelets'),
        ('pt', 'Prothrombin Time'),
        ('troponin_t', 'Troponin - T'),
        ('insulin', 'Regular Insulin'),
        ('dextrose_5_water', 'Dextrose 5%'),
        ('dextrose_10_water', 'Dextrose 10%'),
        ('norepinephrine', 'Noradrenaline'),
        ('epinephrine', 'Adrenaline'),
        ('heparin', 'Unfractionated Heparin'),
        ('prednisone', 'Prednisolone')
    ) as pairs (local_name, name)
) to 'names.csv';
