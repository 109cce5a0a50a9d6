"""Each choice of reward, on one run that is rebuilt for each."""

import shutil

import numpy as np
import pytest

import titrant
from hospital import Hospital, at
from rules.reading import Marts
from solved_problem import reward_for
from titrant.core.choices import Discount
from titrant.core.config import Discounts
from titrant.core.run import Run
from titrant.warehouse.build import build

HOSPITAL = Hospital()
for _ in range(10):
    HOSPITAL.admit_on_insulin()
lives, dies = HOSPITAL.admit(), HOSPITAL.admit(admission={"deathtime": at("23:00")})
for patient in (lives, dies):
    patient.insulin("08:00", "22:00", 28)
    for time, mg_dl in [("09:00", 60), ("10:00", 60), ("12:00", 180), ("20:00", 260)]:
        patient.glucose(time, mg_dl)


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory, shared_run):
    mimic, run = HOSPITAL.write(tmp_path_factory.mktemp("rewards")), Run(tmp_path_factory.mktemp("rewarded"))
    shutil.copy(shared_run("rewards", mimic).warehouse, run.folder)
    titrant.load(run.folder)
    [events] = run.tensors.glob("events-*")
    written = events.stat().st_mtime_ns

    def with_reward(reward):
        build(mimic, run, {"reward": reward})
        dataset = titrant.load(run.folder)
        assert events.stat().st_mtime_ns == written
        assert dataset.decisions["reward"].tolist() == Marts(run).query(
            "select reward from decisions order by decision_id"
        )
        return Marts(run).decisions(lives, "reward"), Marts(run).decisions(dies, "reward"), dataset

    return with_reward


def test_magni_per_hour_interpolates_counts_four_hours_at_most_and_makes_death_worst(rebuilt):
    def mean_between(first, last):
        return np.mean([reward_for(glucose) for glucose in np.linspace(first, last, 2001)])

    living, dying, _ = rebuilt("magni_per_hour")
    assert living == pytest.approx([reward_for(60), 2 * mean_between(60, 180), 4 * mean_between(180, 220), 0], abs=2e-3)
    assert dying == pytest.approx([*living[:3], 20 * reward_for(2000)])


@pytest.mark.slow
def test_the_guideline_band(rebuilt):
    living, dying, _ = rebuilt("guideline_band")
    assert living == pytest.approx([-1, 2 * (40 - 10) / 120, 2, 0])
    assert dying[-1] == -20


def test_survival_is_paid_at_the_end_and_not_discounted(rebuilt):
    living, dying, dataset = rebuilt("survival_28d")
    assert (living, dying) == ([0, 0, 0, 1], [0, 0, 0, 0])
    for discount in Discount:
        assert (dataset.step_discounts(discount, Discounts()) == ~dataset.decisions["is_terminal"]).all()


@pytest.mark.slow
def test_a_user_s_expression(rebuilt):
    living, dying, _ = rebuilt("case when ends_in_death then -9 when action != 'stop' then next_glucose_mg_dl / 20 end")
    assert (living, dying[-1]) == ([3, 9, 13, 0], -9)


@pytest.mark.parametrize(
    ("reward", "cause"), [("magni_per_hr", "magni_per_hr"), ("nullif(glucose_mg_dl, 60)", "finite number")]
)
@pytest.mark.slow
def test_a_bad_reward_is_named(rebuilt, reward, cause):
    with pytest.raises(titrant.TitrantError, match=cause):
        rebuilt(reward)


def test_a_value_that_a_user_s_sql_cannot_convert_reaches_no_message_or_log(rebuilt, tmp_path_factory):
    with pytest.raises(titrant.TitrantError, match="The var reward must name a reward") as error:
        rebuilt("cast(upper(action) as int)")
    logs = [file.read_text() for file in tmp_path_factory.getbasetemp().glob("rewarded*/logs/*")]
    assert "int_rewards" in "".join(logs)
    assert "MAINTAIN" not in "".join([str(error.value), *logs])
