"""The named options, apart from the settings so that `--help` need not load pydantic."""

from enum import StrEnum


class Discount(StrEnum):
    MDP = "mdp"
    SMDP = "smdp"


class Target(StrEnum):
    DUCKDB = "duckdb"
    SPARK = "spark"


class DomainName(StrEnum):
    ICU = "icu"
    WARDS = "wards"


class EnvironmentName(StrEnum):
    TFORCE = "tforce"
    CRN = "crn"
    CSS = "css"
    SVAE = "svae"


class LearnedPolicy(StrEnum):
    LINEAR = "linear"
    MLP = "mlp"
    LSTM = "lstm"


class PolicyName(StrEnum):
    LINEAR = "linear"
    MLP = "mlp"
    LSTM = "lstm"
    TREE = "tree"
    MIXTURE = "mixture"
    Q_LEARNING = "q-learning"


class Format(StrEnum):
    INSULIN4RL = "insulin4rl"
    MEDS = "meds"
    D3RLPY = "d3rlpy"


class Sex(StrEnum):
    FEMALE = "female"
    MALE = "male"


class Source(StrEnum):
    """The values of the var `source`."""

    MIMIC_IV = "mimic-iv"
    MIMIC_III = "mimic-iii"
    EICU = "eicu"
    TABLES = "tables"
