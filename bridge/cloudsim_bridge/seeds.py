"""Seeds below a million are for reports. Training and tuning keep to the others."""

import numpy as np

VALIDATION_SEEDS = range(1_000_000, 2_000_000)


def training_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(VALIDATION_SEEDS.stop, 2**62))
