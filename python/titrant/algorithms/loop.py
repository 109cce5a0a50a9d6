"""The one training loop. It stops early, and after a kill resumes to the same result."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from titrant.algorithms.batch import Algorithm, Transitions, shuffled_batches
from titrant.algorithms.checkpoint import TrainingState
from titrant.algorithms.update import Updater
from titrant.core.config import StudyConfig
from titrant.core.errors import TitrantError
from titrant.core.progress import log
from titrant.networks.device import chosen_device, repeatable
from titrant.networks.network import Architecture, Network
from titrant.networks.scaling import Scaling
from titrant.tensors.dataset import Dataset


@dataclass(frozen=True)
class Job:
    """One network to train."""

    title: str
    algorithm: Algorithm
    discount: np.ndarray
    max_epochs: int
    score: Callable[[Network], float] | None
    """Rates a network on validation patients, higher being better. With None, every epoch runs and the last is kept."""


def fit(job: Job, dataset: Dataset, config: StudyConfig, checkpoint: Path | None = None) -> TrainingState:
    """Train, and return the state with the chosen epoch's weights in its `best` network."""
    settings, device = config.training, chosen_device(config.device)
    architecture = Architecture(
        settings.encoder, settings.hidden, settings.dropout, job.algorithm.heads, Scaling.of(dataset)
    )
    with repeatable(config.seed):
        state = TrainingState(Network(architecture).to(device), settings.learning_rate)
    if checkpoint and checkpoint.exists():
        state.restore(checkpoint)
    transitions = Transitions.of(dataset, job.discount, device)
    inputs = state.network.encoder.read(dataset.states)
    update = Updater(job.algorithm, transitions, inputs, state, settings)
    patience = max(
        settings.patience_epochs, settings.patience_updates * settings.batch_size / len(dataset.rows("train"))
    )

    while (epoch := len(state.history) + 1) <= job.max_epochs and epoch - state.best_epoch <= patience:
        # Seeding each epoch afresh is what lets a resumed run continue exactly as an unbroken one.
        random = np.random.default_rng([config.seed, epoch])
        batches = shuffled_batches(dataset, settings.batch_size, state.network.encoder.reads_whole_episodes, random)
        with repeatable(int(random.integers(2**62))):
            state.network.train()
            total = sum(map(update, batches))
            loss = float(total) / sum(map(len, batches))
            if not math.isfinite(loss):
                raise TitrantError(f"Training {job.title} diverged in epoch {epoch}. Lower training.learning_rate.")
            state.record(loss, job.score(state.network.eval()) if job.score else None)
        log.info("%s: epoch %d of at most %d, loss %.4f", job.title, epoch, job.max_epochs, loss)
        if checkpoint:
            state.save(checkpoint)
    return state
