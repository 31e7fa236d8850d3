"""The scenario, its reward and its workload."""

import numpy as np
from google.protobuf.struct_pb2 import Struct
from omegaconf import DictConfig

from cloudsim_bridge import Options, Problem, checked, settings
from cloudsim_bridge.bounds import Count, NonNegative, Positive


@settings
class Reward:
    per_vm: NonNegative


@settings
class Autoscaling:
    name: str
    intervals: Count
    max_vms: Count
    mean_requests: Positive

    def problem(self, trace: object, reward: DictConfig, options: Options) -> Problem[Struct]:
        message = Struct()  # a message of its own would do as well, but needs protoc
        message.update(
            {"max_vms": self.max_vms, "per_vm": checked(Reward, reward, "reward").per_vm}
        )
        return Problem("autoscaling", message, self._draw, self.intervals, logs=("intervals",))

    def _draw(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """One day's rise and fall, with noise."""
        wave = 1 + 0.8 * np.sin(np.linspace(0, 2 * np.pi, self.intervals))
        return {"requests": 1 + rng.poisson(self.mean_requests * wave).astype(np.int32)}
