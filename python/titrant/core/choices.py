"""The named options, apart from the settings so that `--help` need not load pydantic."""

from enum import StrEnum


class Algo(StrEnum):
    BC = "bc"
    IQL = "iql"
    CQL = "cql"
    RQL = "rql"


class Discount(StrEnum):
    MDP = "mdp"
    SMDP = "smdp"


class EncoderName(StrEnum):
    PAPER = "paper"
    EPISODE = "episode"


class Target(StrEnum):
    DUCKDB = "duckdb"
