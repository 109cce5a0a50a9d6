"""A comparison as text, for a table in a terminal."""

from collections.abc import Iterator
from typing import Any

from titrant.scenarios.check.nearest import CLOSE_SHARE

HEADINGS = ("Measure", "Real", "Synthetic", "Difference")
UNDEFINED = "-"


def rows(comparison: dict[str, Any]) -> list[list[str]]:
    """Each group opens with a row that holds only its title. Names are users' text: print them without markup."""
    groups = {
        "Mean (25% to 75%)": _marginals(comparison),
        "Share missing": _missing(comparison),
        "Correlation between variables": _correlations(comparison["correlations"]),
        "Autocorrelation at lag 1": (
            _pair(name, each["real"][0], each["synthetic"][0]) for name, each in comparison["autocorrelations"].items()
        ),
        f"Next change of {comparison['variable_of_interest']}": _response(comparison["response"]),
        "Told from real (AUROC)": _classifier(comparison["classifier"]),
        "Cloning (AUROC on held-out)": _cloning(comparison["cloning"]),
        "Nearest training stay": _nearest(comparison["nearest"]),
    }
    table = []
    for title, group in groups.items():
        if members := [[f"  {name}", *cells] for name, *cells in group]:
            table += [[title, "", "", ""], *members]
    return table


def notes(comparison: dict[str, Any]) -> list[str]:
    """Return what a reader of the table or the figure needs to know."""
    fewest = comparison["fewest_patients"]
    count = {name: f"<{fewest}" if each is None else f"{each:,}" for name, each in comparison["patients"].items()}
    pooled = "Too few are held out, so distributions, correlations and responses pool them with the training patients."
    return [
        f"Patients: {count['training']} training, {count['held_out']} held out, {count['synthetic']} synthetic.",
        *([pooled] if comparison["is_pooled"] else []),
        f"A value that is undefined, or that would describe fewer than {fewest} patients, is left out.",
    ]


def _shown(value: float | None, style: str = ".3f") -> str:
    return UNDEFINED if value is None else format(value, style)


def _amount(value: float | None) -> str:
    return _shown(value, ",.0f" if value and abs(value) >= 999.5 else ".3g")


def _pair(name: str, real: float | None, synthetic: float | None, style: str = ".3f") -> list[str]:
    gap = UNDEFINED if real is None or synthetic is None else format(synthetic - real, f"+z{style}")
    return [name, _shown(real, style), _shown(synthetic, style), gap]


def _marginals(comparison: dict[str, Any]) -> Iterator[list[str]]:
    def described(side: dict[str, Any]) -> str:
        low, high = side["quantiles"]["25%"], side["quantiles"]["75%"]
        return _amount(side["mean"]) + ("" if None in (low, high) else f" ({_amount(low)} to {_amount(high)})")

    def distance(kind: str, value: float | None) -> str:
        return UNDEFINED if value is None else f"{kind} {value:.3f}"

    for each in comparison["marginals"]:
        yield [each["name"], described(each["real"]), described(each["synthetic"]), distance("KS", each["distance"])]
    yield ["actions", "", "", distance("TV", comparison["actions"]["distance"])]


def _missing(comparison: dict[str, Any]) -> Iterator[list[str]]:
    for each in comparison["marginals"]:
        real, synthetic = each["real"]["share_missing"], each["synthetic"]["share_missing"]
        if real or synthetic:
            yield _pair(each["name"], real, synthetic, ".1%")


def _correlations(correlations: dict[str, Any]) -> Iterator[list[str]]:
    yield ["mean size of difference", "", "", _shown(correlations["mean_difference"])]
    if pair := correlations["largest_between"]:
        row, column = map(correlations["names"].index, pair)
        real, synthetic = correlations["real"][row][column], correlations["synthetic"][row][column]
        yield _pair(f"worst: {', '.join(pair)}", real, synthetic)


def _response(response: dict[str, Any]) -> Iterator[list[str]]:
    for name, each in (response["by_kind"] or response["by_action"]).items():
        yield _pair(f"after {name}", each["real"], each["synthetic"], ".3g")
    yield ["mean size of difference", "", "", _amount(response["mean_difference"])]


def _classifier(classifier: dict[str, Any]) -> Iterator[list[str]]:
    yield _pair("whole stays; 0.5 is alike", classifier["real_against_real"], classifier["auroc"])
    yield ["control: shuffled in time", _shown(classifier["real_against_shuffled"]), "", ""]


def _cloning(cloning: dict[str, Any]) -> Iterator[list[str]]:
    for name, each in (
        {f"mean of {cloning['actions_counted']} actions": cloning["macro"]} | cloning["by_kind"]
    ).items():
        yield _pair(name, each["real"], each["synthetic"])


def _nearest(nearest: dict[str, Any]) -> Iterator[list[str]]:
    real, synthetic = nearest["real"], nearest["synthetic"]
    for level in (f"{CLOSE_SHARE:.0%}", "50%"):
        yield _pair(f"distance, {level} quantile", real["quantiles"][level], synthetic["quantiles"][level])
    yield _pair(f"within the real {CLOSE_SHARE:.0%} quantile", real["share_close"], synthetic["share_close"], ".1%")
    yield _pair("exact copies", real["share_copied"], synthetic["share_copied"], ".2%")
