"""Where and how precisely networks compute."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from titrant.core.errors import TitrantError


def chosen_device(setting: str) -> torch.device:
    if setting == "cpu" or not torch.cuda.is_available():
        if setting == "cuda":
            raise TitrantError("The setting `device: cuda` asks for a GPU, and torch finds none.")
        return torch.device("cpu")
    # Unless told otherwise, CUDA kernels add in any order and one seed gives different numbers.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    # That mode also fills each new tensor with NaN, which costs a kernel each time and changes no result.
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    return torch.device("cuda")


def mixed_precision(wanted: bool) -> torch.autocast:
    """Compute in bfloat16 on a CPU that has it. Not on a GPU, where it would put the LSTM in float16, unscaled."""
    return torch.autocast("cpu", torch.bfloat16, enabled=wanted and torch.cpu._is_avx512_bf16_supported())


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed torch for a block, and leave the caller's random stream as it was."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
