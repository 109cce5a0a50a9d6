"""Writes a built simulated hospital again as plain tables, the way that another hospital's analysts might."""

import duckdb

LOCAL_NAMES = {"Bedside Glucose": "BM (POC)", "Regular Insulin": "Actrapid 1 IU/ml", "Potassium": "K+"}
_TABLES = {
    "names": "select * from local_names",
    "patients": """
        select 'P-' || subject_id as patient_id, if(is_female, 'female', 'M') as sex, death_time from w.int_patients
    """,
    "stays": """
        select
            'P-' || subject_id as patient_id,
            'visit ' || row_number() over (partition by subject_id order by entered_at) as stay_id,
            entered_at as start_time, left_at as end_time, year(entered_at) - birth_year as age_years,
            (select min(weight_kg) from w.core_weights as weights where weights.stay_id = stays.stay_id) as weight_kg,
            ['North', 'South'][1 + subject_id % 2] as site
        from w.core_stays as stays join w.core_patients using (subject_id)
    """,
    "measurements": """
        select 'P-' || subject_id as patient_id, charted_at as time, name, value, unit, stored_at as known_at
        from w.core_measurements join features on feature_code = code where left_out_reason is null
    """,
    "infusions": """
        with spans as (
            select *, lead(event_time, 1, event_time) over by_time as until from w.merged_rates
            window by_time as (partition by subject_id, feature_code order by event_time)
        ),
        points as (
            select *, unnest(list_distinct([event_time] || if(
                rate > 0, range(date_trunc('hour', event_time) + interval 1 hour, until, interval 1 hour), []
            ))) as time from spans
        )
        select 'P-' || subject_id as patient_id, time, name, rate, unit from points join features on feature_code = code
    """,
    "doses": """
        select
            'P-' || subject_id as patient_id, given_at as time, name, amount, unit,
            if(is_subcutaneous, 'SC', 'IV') as route
        from w.core_doses join features on feature_code = code where left_out_reason is null
    """,
}


def write_tables(warehouse, folder, suffix=".csv"):
    """Rates become hourly points, glucose is in mmol/L, ids are text, and some names are local."""
    folder.mkdir(parents=True)
    with duckdb.connect() as database:
        database.execute(f"attach '{warehouse}' as w (read_only)")
        database.execute(
            "create table local_names as select unnest(?) as local_name, unnest(?) as name",
            [[*LOCAL_NAMES.values()], [*LOCAL_NAMES]],
        )
        database.execute("""
            create table features as
            select code, unit, coalesce(local_name, upper(concept)) as name
            from (select *, regexp_replace(feature, ' (rate|bolus)$', '') as concept from w.feature_rules)
            left join local_names on concept = name
        """)
        for table, query in _TABLES.items():
            database.execute(f"copy ({query}) to '{folder / table}{suffix}'")
    return folder
