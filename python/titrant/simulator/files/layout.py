"""The tables of MIMIC-IV 2.2 that titrant reads, and their columns."""

from typing import Any

COLUMNS = {
    "hosp/patients": "subject_id gender anchor_age anchor_year anchor_year_group dod",
    "hosp/admissions": (
        "subject_id hadm_id admittime dischtime deathtime admission_type admit_provider_id admission_location "
        "discharge_location insurance language marital_status race edregtime edouttime hospital_expire_flag"
    ),
    "hosp/diagnoses_icd": "subject_id hadm_id seq_num icd_code icd_version",
    "hosp/prescriptions": (
        "subject_id hadm_id pharmacy_id poe_id poe_seq order_provider_id starttime stoptime drug_type drug "
        "formulary_drug_cd gsn ndc prod_strength form_rx dose_val_rx dose_unit_rx form_val_disp form_unit_disp "
        "doses_per_24_hrs route"
    ),
    "hosp/emar": (
        "subject_id hadm_id emar_id emar_seq poe_id pharmacy_id enter_provider_id charttime medication event_txt "
        "scheduletime storetime"
    ),
    "hosp/emar_detail": (
        "subject_id emar_id emar_seq parent_field_ordinal administration_type pharmacy_id barcode_type "
        "reason_for_no_barcode complete_dose_not_given dose_due dose_due_unit dose_given dose_given_unit "
        "will_remainder_of_dose_be_given product_amount_given product_unit product_code product_description "
        "product_description_other prior_infusion_rate infusion_rate infusion_rate_adjustment "
        "infusion_rate_adjustment_amount infusion_rate_unit route infusion_complete completion_interval "
        "new_iv_bag_hung continued_infusion_in_other_location restart_interval side site "
        "non_formulary_visual_verification"
    ),
    "hosp/transfers": "subject_id hadm_id transfer_id eventtype careunit intime outtime",
    "hosp/labevents": (
        "labevent_id subject_id hadm_id specimen_id itemid order_provider_id charttime storetime value valuenum "
        "valueuom ref_range_lower ref_range_upper flag priority comments"
    ),
    "icu/d_items": "itemid label abbreviation linksto category unitname param_type lownormalvalue highnormalvalue",
    "icu/icustays": "subject_id hadm_id stay_id first_careunit last_careunit intime outtime los",
    "icu/inputevents": (
        "subject_id hadm_id stay_id caregiver_id starttime endtime storetime itemid amount amountuom rate rateuom "
        "orderid linkorderid ordercategoryname secondaryordercategoryname ordercomponenttypedescription "
        "ordercategorydescription patientweight totalamount totalamountuom isopenbag continueinnextdept "
        "statusdescription originalamount originalrate"
    ),
    "icu/chartevents": (
        "subject_id hadm_id stay_id caregiver_id charttime storetime itemid value valuenum valueuom warning"
    ),
}

Rows = dict[str, Any]
"""Some of a table's columns: arrays, or single values that every row shares. The other columns stay empty."""
