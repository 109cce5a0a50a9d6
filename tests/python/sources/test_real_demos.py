"""The open demos of MIMIC-III and eICU, against a derivation from their raw rows that shares no code with the SQL."""

import csv
import gzip
import math
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime, timedelta

import pytest

import titrant

CARRY, PADDING = 240, 1440


def rows(folder, table):
    with gzip.open(folder / f"{table}.csv.gz", "rt", newline="") as file:
        yield from csv.DictReader(file)


def built(demo_dir, shared_run, name, source):
    if not (folder := demo_dir.parent / name).is_dir():
        pytest.skip(f"Put {name} beside the MIMIC-IV demo.")
    return folder, titrant.open(shared_run(name, folder, {"source": source}).folder)


def derived(points, readings, death=math.inf):
    """Return (glucose, old rate, new rate) by the minute of each check. A reading is (minute, as charted, value)."""
    times = sorted(points)

    def rate_at(minute):
        if not (place := bisect_right(times, minute)):
            return 0
        return None if points[times[place - 1]] and minute - times[place - 1] >= CARRY else points[times[place - 1]]

    running, slots, found = [each for each in range(times[0], times[-1] + CARRY) if rate_at(each)], {}, {}
    for minute, charted, value in sorted(readings, key=lambda each: (each[0], -each[2], each[1])):
        slot = 5 * math.ceil(minute / 5)
        if minute <= death and bisect_right(running, slot + PADDING) > bisect_right(running, slot - PADDING - 2):
            slots[slot] = 5 * math.ceil(charted / 5), value
    for slot, following in zip(slots, [*list(slots)[1:], math.inf], strict=False):
        rates = [rate_at(minute) for minute in range(slot - 6, min(slots[slot][0] + 30, following - 5, death))]
        if None not in rates and (abs(rates[-1] - rates[0]) <= 5.5 or rates[-1] < 0.1):
            found[slot] = slots[slot][1], round(rates[0], 4), round(rates[-1], 4)
    return found


def stored(run, minute):
    query = f"""
        select hadm_id, {minute} as minute, glucose_mg_dl, round(old_rate, 4) as old, round(new_rate, 4) as new
        from decisions join episodes using (episode_id)
    """
    return {(key, minute): tuple(rest) for key, minute, *rest in (row.values() for row in run.sql(query).to_pylist())}


def test_every_decision_of_carevue_follows_from_its_rows(demo_dir, shared_run):
    folder, run = built(demo_dir, shared_run, "mimic-iii-demo", "mimic-iii")

    def minute(text):
        return (datetime.fromisoformat(text) - datetime(1970, 1, 1)) // timedelta(minutes=1)

    points, readings = defaultdict(dict), defaultdict(list)
    for row in rows(folder, "INPUTEVENTS_CV"):
        is_stop = row["stopped"] in ("Stopped", "D/C'd")
        if row["itemid"] == "30045" and (row["rate"] or is_stop):
            own, time = points[int(row["hadm_id"])], minute(row["charttime"])
            own[time] = max(0 if is_stop else float(row["rate"]), own.get(time, 0))
    for row in rows(folder, "CHARTEVENTS"):
        if row["itemid"] in ("807", "811") and row["valuenum"]:
            charted, stored_at = minute(row["charttime"]), minute(row["storetime"])
            checked = stored_at if 1 <= charted - stored_at <= 60 else charted
            readings[int(row["hadm_id"])].append((checked, charted, float(row["valuenum"])))
    deaths = {int(row["hadm_id"]): minute(row["deathtime"]) for row in rows(folder, "ADMISSIONS") if row["deathtime"]}
    expected = {
        (key, slot): each
        for key in points
        for slot, each in derived(points[key], readings[key], deaths.get(key, math.inf)).items()
    }
    assert stored(run, "(epoch(decision_time) / 60)::bigint") == expected
    assert len(expected) > 1000
    assert run.sql("select max(age_years) from decisions")[0][0].as_py() <= 91


def test_every_decision_of_eicu_follows_from_its_rows(demo_dir, shared_run):
    folder, run = built(demo_dir, shared_run, "eicu-demo", "eicu")
    stays = {row["patientunitstayid"]: row for row in rows(folder, "patient")}
    insulin = [row for row in rows(folder, "infusiondrug") if "insulin" in row["drugname"].lower()]
    in_doubt = {row["patientunitstayid"] for row in insulin if "(units/" not in row["drugname"]}
    origins, points, readings = defaultdict(lambda: -math.inf), defaultdict(dict), defaultdict(list)

    def admission(row):
        return int(stays[row["patientunitstayid"]]["patienthealthsystemstayid"])

    def minute(row, offset):
        """Since the admission's first stay with insulin began."""
        return int(row[offset]) + origins[admission(row)] - int(stays[row["patientunitstayid"]]["hospitaladmitoffset"])

    for row in insulin:
        origins[admission(row)] = max(
            origins[admission(row)], int(stays[row["patientunitstayid"]]["hospitaladmitoffset"])
        )
    for row in (row for row in insulin if row["patientunitstayid"] not in in_doubt):
        points[admission(row)][minute(row, "infusionoffset")] = float(row["drugrate"])
    for row in (row for row in rows(folder, "lab") if row["labname"] == "bedside glucose" and admission(row) in points):
        readings[admission(row)].append(
            (*[minute(row, "labresultoffset")] * 2, float(row["labresulttext"].lstrip("<>")))
        )
    expected = {(key, slot): each for key in readings for slot, each in derived(points[key], readings[key]).items()}
    since = "date_diff('minute', timestamp '2100-07-01 12:00:00', decision_time)"
    assert stored(run, f"({since} + 500000) % (1096 * 1440) - 500000") == expected
    assert len(expected) > 100
    [survival] = run.sql("select count(alive_1d) as day, count(alive_28d) as month from decisions").to_pylist()
    assert survival["day"] > survival["month"] == 0
