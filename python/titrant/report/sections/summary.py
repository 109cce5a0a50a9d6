"""The report's first page, in plain words."""

from collections.abc import Iterator

from titrant.evaluation.estimates import LOGGED
from titrant.report.blocks import Block, MissingError, Points
from titrant.report.material import Material
from titrant.report.wording import number, policy_name, span
from titrant.warehouse.origin import Origin


def summary(material: Material) -> Iterator[Block]:
    [size] = material.rows(
        "select count(distinct subject_id) as patients, count(distinct episode_id) as episodes, count(*) as decisions "
        "from decisions"
    )
    patients, episodes, decisions = map(material.disclosure.count, size.values())
    found = [
        f"The study holds {patients} {material.origin.prefix}patients on an insulin infusion, with "
        f"{episodes} episodes and {decisions} decisions. A decision is a glucose check and what was then done to the "
        "insulin rate."
    ]
    try:
        found += _findings(material)
        certainty = list(_certainty(material))
    except MissingError as error:
        found.append(str(error))
        certainty = ["With no evaluation, this report describes the data and says nothing of any policy's worth."]
    yield Points("What was found", found)
    yield Points("How sure it is", certainty)
    yield Points("What the data cannot support", list(_cautions(material)))


def _findings(material: Material) -> Iterator[str]:
    results, values = material.results, material.values
    if not results["models"]:
        yield "No trained policy was evaluated: only the clinicians and some fixed rules."
    best = results["best_supported"]
    if not (best and values[best]["supported"]):
        yield "No dosing policy is shown to be better than the clinicians."
        return
    gain = values[best]["difference_from_logged"]
    yield (
        "A policy is a rule, learned or fixed, for making those decisions. Of the policies that the records can judge, "
        f"{policy_name(best)} has the highest estimated value: "
        f"{number(values[best]['value'])}, against {number(values[LOGGED]['value'])} for the clinicians. The gain is "
        f"{number(gain['value'])} ({results['interval_level']:.0%} interval {span(gain['low'], gain['high'])}). "
        + (
            "Value is a score for keeping glucose near its target, not a clinical outcome."
            if results["reward"] == "magni"
            else "Value is the sum of this study's chosen reward."
        )
    )
    if truth := results["truth"]:
        ours, theirs = truth[best], truth[LOGGED]
        yield material.glucose.text(
            f"Tried on new simulated patients, its true value is {number(ours['value'])}, against "
            f"{number(theirs['value'])} for the clinicians. It keeps glucose at 70 to 180 mg/dL for "
            f"{ours['time_in_70_to_180']:.0%} of the time (clinicians {theirs['time_in_70_to_180']:.0%}), and below "
            f"70 mg/dL for {ours['time_below_70']:.1%} (clinicians {theirs['time_below_70']:.1%})."
        )
    if concerns := [each["concern"] for each in results["safety"][best]["concerns"] if each["cases"]]:
        yield material.glucose.text(f"The safety audit found that at least once it {'; '.join(concerns)}.")


def _certainty(material: Material) -> Iterator[str]:
    results, values = material.results, material.values
    supported = sum(entry["supported"] for entry in values.values())
    yield (
        f"Values are estimated from the records of {material.disclosure.count(results['patients']['test'])} test "
        f"patients, whom no model was trained on. The records support {supported or 'none'} of the {len(values)} "
        "estimates."
    )
    if 0 < supported < len(values):
        names = ", ".join(policy_name(policy) for policy, entry in values.items() if not entry["supported"])
        yield f"These are unsupported, and should be neither ranked nor quoted: {names}."
    # The other notes are said here in other words, and may hold small counts.
    if any("too few" in note for note in results["notes"]):
        yield "There are too few patients to conclude anything. The results show only that the steps run."
    yield from (note for note in results["notes"] if note.startswith(("Left out", "No test patient")))
    if supported:
        seeds = results["settings"]["seeds"]
        yield "The intervals allow for which patients happened to be sampled, but not for a wrong model. " + (
            f"Training was repeated with {seeds} seeds." if seeds > 1 else "Training was done once, with one seed."
        )


def _cautions(material: Material) -> Iterator[str]:
    if material.is_simulated:
        yield "Any claim about real patients. These were simulated, by a much simpler model than a human body."
    if material.origin is Origin.SYNTHETIC:
        yield "Any claim about real patients. These were sampled from a learned scenario, and share its errors."
    yield "That a policy is safe or better at the bedside. No policy here has treated a patient."
    yield (
        "Cause and effect beyond the chart. Clinicians act on things that are never recorded, which can bias every "
        "estimate without widening its interval."
    )
    yield "The worth of doses that clinicians seldom gave, or of any policy in another hospital."
