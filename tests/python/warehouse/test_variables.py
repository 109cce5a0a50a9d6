import jinja2
import pytest
import yaml

from titrant.core.errors import TitrantError
from titrant.warehouse.variables import as_dbt_argument, resolve_variables


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"trim_outlier": False}, "no var named trim_outlier. Did you mean trim_outliers"),
        ({"presets": {}}, "no var named presets"),
        ({"trim_outliers": "false"}, "trim_outliers takes a value like true"),
        ({"episode_gap_hours": True}, "episode_gap_hours takes"),
        ({"episode_gap_hours": "1; drop table events"}, "episode_gap_hours takes"),
        ({"max_rate_change": float("nan")}, "max_rate_change takes"),
        ({"survival_days": [1, "x"]}, "survival_days takes"),
        ({"rules": "paper"}, "rules must be default or published"),
    ],
)
def test_a_bad_var_is_refused_by_name(variables, message):
    with pytest.raises(TitrantError, match=message):
        resolve_variables(variables)


def test_a_given_var_wins_over_the_preset_and_the_preset_over_the_default():
    resolved = resolve_variables({"rules": "published", "trim_glucose": False})
    assert (resolved["trim_glucose"], resolved["clip_label_rates"]) == (False, True)


@pytest.mark.parametrize("text", ["no", "1e3", 'Zoë\'s "unit" [*]', "{{ 1 + 1 }}", "{% raw %}'\\{#"])
def test_a_text_var_survives_yaml_and_jinja(text):
    received = yaml.safe_load(as_dbt_argument({"name": text}))["name"]
    assert jinja2.Template(received).render() == text
