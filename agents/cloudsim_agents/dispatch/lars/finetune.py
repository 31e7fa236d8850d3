"""Stage 3: LoRA fine-tuning on the kept samples (equations 17 and 18)."""

import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from tqdm import tqdm

from cloudsim_agents.dispatch.lars import adapter
from cloudsim_agents.dispatch.lars.dataset import Sample
from cloudsim_agents.dispatch.lars.examples import Example, encode, loss
from cloudsim_agents.dispatch.lars.model import LocalModel
from cloudsim_agents.dispatch.lars.prompts import CHOICE, REASONING
from cloudsim_agents.dispatch.lars.speaker import extra
from cloudsim_agents.learning import checkpoint, resume
from cloudsim_agents.learning.descent import descend
from cloudsim_agents.learning.training import write_curve
from cloudsim_bridge import BridgeError, settings, storage
from cloudsim_bridge.bounds import Count, Positive, Share

_SAVE_EVERY_S = 120
_WARM_UP_SHARE = 0.03
_BATCHES_A_BUCKET = 24


@settings
class Finetuning:
    lora: adapter.Lora
    epochs: Count
    max_samples: Count | None = None
    batch_size: Count
    micro_batch_size: Count
    learning_rate: Positive
    anneal: bool
    validation_share: Annotated[float, Field(gt=0, lt=1)]
    reasoning_share: Share
    bare_choice: bool = True
    twins_count: bool = True
    snapshots: list[Count]

    def run(
        self,
        model: LocalModel,
        samples: list[Sample],
        folder: Path,
        seed: int,
        facts: Mapping[str, Any],
        start_from: str | None,
    ) -> None:
        """Leaves a snapshot after each of `snapshots` samples, and the final adapter."""
        if len(samples) < 2:
            raise BridgeError(f"the dataset has {len(samples)} samples; raise train.teacher.steps")
        rng = np.random.default_rng([seed, 4])
        torch.manual_seed(seed)
        examples = [self._example(model, samples[i], rng) for i in rng.permutation(len(samples))]
        held = math.ceil(self.validation_share * len(examples))
        batches = [b for _ in range(self.epochs) for b in self._batches(examples[held:], rng)]
        batches = batches[: self.max_samples and -(-self.max_samples // self.batch_size)]
        self.lora.attach(model)
        earlier: dict[str, Any] = {"samples": 0}
        if start_from:
            tensors, earlier = checkpoint.find(start_from, adapter.KIND)
            adapter.assign(model, tensors)
            marks = {*facts.get("trained_on", ()), *earlier["trained_on"]}
            facts = {**facts, "trained_on": sorted(marks)}
        optimizer = torch.optim.Adam(adapter.weights(model).values(), fused=True)
        resumed = resume.load(folder)
        if resumed.weights:
            adapter.assign(model, resumed.weights)
            resumed.restore(optimizer)
        curve = resumed.facts.get("curve", [])
        first = resumed.facts.get("step", 0)
        seen = earlier["samples"] + sum(map(len, batches[:first]))
        saved_s, losses = time.monotonic(), []
        model.network.train()
        for step in tqdm(range(first, len(batches)), "fine-tuning", leave=False, disable=None):
            losses.append(self._learn(model, optimizer, batches[step], (step + 1) / len(batches)))
            before, seen = seen, seen + len(batches[step])
            for count in self.snapshots:
                if before < count <= seen:
                    adapter.save(
                        snapshot(folder, count), model, self.lora, {**facts, "samples": seen}
                    )
            if time.monotonic() - saved_s > _SAVE_EVERY_S or step + 1 == len(batches):
                curve.append({"samples": seen, "loss": float(np.mean(losses))})
                write_curve(folder, curve)
                resume.save(
                    folder, adapter.weights(model), optimizer, {"step": step + 1, "curve": curve}
                )
                saved_s, losses = time.monotonic(), []
        figures = {"samples": seen, "validation_loss": self._validate(model, examples[:held], rng)}
        adapter.save(folder / storage.BEST_CHECKPOINT, model, self.lora, {**facts, **figures})

    def _example(self, model: LocalModel, sample: Sample, rng: np.random.Generator) -> Example:
        reasons = rng.random() < self.reasoning_share
        bare = self.bare_choice or not reasons
        sample = sample if self.twins_count else sample._replace(twins=())
        return encode(model, sample, [CHOICE] * bare + [REASONING] * reasons)

    def _batches(self, examples: list[Example], rng: np.random.Generator) -> list[list[Example]]:
        """Random batches of like length, which need little padding."""
        order, size, batches = rng.permutation(len(examples)), self.batch_size, []
        for start in range(0, len(order), size * _BATCHES_A_BUCKET):
            bucket = [examples[i] for i in order[start : start + size * _BATCHES_A_BUCKET]]
            bucket.sort(key=lambda each: len(each.tokens))
            batches += [bucket[i : i + size] for i in range(0, len(bucket), size)]
        return [batches[i] for i in rng.permutation(len(batches))]

    def _learn(
        self,
        model: LocalModel,
        optimizer: torch.optim.Optimizer,
        batch: list[Example],
        progress: float,
    ) -> float:
        schedule = min(progress / _WARM_UP_SHARE, 1.02 - progress) if self.anneal else 1
        losses = (loss(model, part) / len(batch) for part in self._parts(batch))
        with extra("peft.helpers").disable_input_dtype_casting(model.network):
            return descend(optimizer, losses, self.learning_rate * schedule, clip=1)

    @torch.no_grad()
    def _validate(
        self, model: LocalModel, examples: list[Example], rng: np.random.Generator
    ) -> float:
        model.network.eval()
        model.forget()
        parts = [part for batch in self._batches(examples, rng) for part in self._parts(batch)]
        return sum(loss(model, part).item() for part in parts) / len(examples)

    def _parts(self, batch: list[Example]) -> list[list[Example]]:
        size = self.micro_batch_size
        return [batch[start : start + size] for start in range(0, len(batch), size)]


def snapshot(folder: Path, samples: int) -> Path:
    return folder / f"after_{samples}_samples.safetensors"
