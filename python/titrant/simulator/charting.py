"""Everything on a stay's chart that does not depend on the policy: tests, drugs, feeds and steroids."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr, ndtri

from titrant.simulator.clock import SLOT_MINUTES, SLOTS_PER_HOUR, Marks
from titrant.simulator.entries import Entries, feed_grams_per_ml
from titrant.simulator.items import CARRIER, DEXAMETHASONE, DRUGS, FEED, PANELS, Drug, Item, Panel
from titrant.simulator.stays import INSULIN_DEFICIENT, Stays, Stream

_KETOSIS_HOURS = 12
_PAUSED = 0.15


def background_chart(stays: Stays) -> Entries:
    random, (feed, carrier, steroid) = stays.random(Stream.CHARTING), stays.treatments
    return Entries.joined(
        [
            _entries(FEED, feed._replace(value=feed.value / feed_grams_per_ml("carbs"))),
            _entries(CARRIER, carrier),
            _entries(DEXAMETHASONE, steroid),
            *(_entries(drug.item, _doses(random, stays, drug)) for drug in DRUGS),
            *(results for panel in PANELS for results in _results(random, stays, panel)),
        ]
    )


def _entries(item: Item, marks: Marks) -> Entries:
    """Setting a stopped infusion to 0 leaves no trace on a chart."""
    was_running = np.r_[False, (marks.value[:-1] > 0) & (marks.stay[1:] == marks.stay[:-1])][: len(marks.stay)]
    return Entries.of(item, marks.stay, marks.slot * SLOT_MINUTES, marks.value).where((marks.value > 0) | was_running)


def _per_hour(stays: Stays, every_hours: float) -> np.ndarray:
    return stays.config.care.charting_density / every_hours * np.exp(0.7 * stays.severity)


def _doses(random: np.random.Generator, stays: Stays, drug: Drug) -> Marks:
    is_given = random.random(len(stays)) < ndtr(ndtri(drug.share) + 0.6 * stays.severity)
    is_infusion = drug.item.kind == "rate"
    stay, slot = stays.clock.random_slots(
        random, _per_hour(stays, drug.every_hours) * is_given, at_admission=is_given & is_infusion
    )
    if drug.item.unit == "dose":
        return Marks(stay, slot, np.ones(len(stay)))
    dose = drug.typical * stays.stress[stays.clock.start[stay] + slot] ** drug.stress
    dose = np.maximum((dose * np.exp(0.25 * random.standard_normal(len(stay)))).round(2), 0.01)
    return Marks(stay, slot, dose * (random.random(len(stay)) >= _PAUSED * is_infusion))


def _results(random: np.random.Generator, stays: Stays, panel: Panel) -> Iterator[Entries]:
    stay, slot = stays.clock.random_slots(random, _per_hour(stays, panel.every_hours), at_admission=True)
    minute = slot * SLOT_MINUTES + random.integers(SLOT_MINUTES, size=len(stay))
    stored = minute + np.ceil(random.lognormal(np.log(panel.reported_after_minutes), 0.4, len(stay))).astype(int)
    is_deficient = stays.people.diabetes[stay] == INSULIN_DEFICIENT
    hidden = {
        "stress": np.minimum(stays.stress[stays.clock.start[stay] + slot], 3),
        "severity": stays.severity[stay],
        "ketosis": is_deficient * np.exp(-slot / (_KETOSIS_HOURS * SLOTS_PER_HOUR)),
        "kidney_failure": stays.people.kidney_failure[stay],
        "resistance": stays.people.resistance[stay],
    }
    for test in panel.tests:
        # Half of a result's noise is the patient's own, and stays.
        noise = (random.standard_normal(len(stays))[stay] + random.standard_normal(len(stay))) / np.sqrt(2)
        exponent = test.noise * noise + sum(getattr(test, name) * quantity for name, quantity in hidden.items())
        value = (test.typical * np.exp(exponent) - test.offset).round(test.decimals)
        yield Entries.of(Item(test.itemid, "measurement", test.unit), stay, minute, value, stored)
