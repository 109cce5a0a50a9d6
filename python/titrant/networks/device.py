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
    return torch.device("cuda")


def mixed_precision(device: torch.device, *, on_cpu: bool) -> torch.autocast:
    """Compute in bfloat16 where the hardware has it. On a CPU it pays only for large products."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.autocast("cpu", torch.bfloat16, enabled=on_cpu and torch.cpu._is_avx512_bf16_supported())


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed torch for a block, and leave the caller's random stream as it was."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
