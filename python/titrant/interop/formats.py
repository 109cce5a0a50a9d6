"""The formats that `titrant export` writes, apart from their writers so that `--help` loads nothing."""

from enum import StrEnum


class Format(StrEnum):
    INSULIN4RL = "insulin4rl"
    MEDS = "meds"
    D3RLPY = "d3rlpy"
