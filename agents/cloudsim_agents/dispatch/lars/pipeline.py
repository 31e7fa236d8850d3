"""The four stages of LarS. Each skips what it has done, so any can stop and go on."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from omegaconf import DictConfig, OmegaConf
from pydantic import Field

from cloudsim_agents.dispatch.lars import dataset, evaluation, judges
from cloudsim_agents.dispatch.lars.dataset import Teacher
from cloudsim_agents.dispatch.lars.endpoint import Endpoint, EndpointSettings
from cloudsim_agents.dispatch.lars.finetune import Finetuning
from cloudsim_agents.dispatch.lars.model import LocalModel, Quantization, model_versions
from cloudsim_agents.dispatch.lars.prompts import Style
from cloudsim_agents.dispatch.lars.variety import Variety
from cloudsim_agents.learning import checkpoint, resume
from cloudsim_agents.learning.device import find_device
from cloudsim_bridge import (
    BridgeError,
    Problem,
    changed,
    checksums,
    make_problem,
    settings,
    storage,
)
from cloudsim_bridge.bounds import Count

Stage = Literal["dqn", "dataset", "finetune", "evaluate"]
Fleet = tuple[int, int]
"""The numbers of CPU and of I/O VMs."""

_JOBS = 500


@settings
class Teaching:
    name: Literal["rules", "openai", "local"]
    rule: str
    model: str
    max_tokens: Count | None = None
    openai: EndpointSettings
    steps: Count
    envs: Count
    identical_vms_agree: bool


@settings
class LarsRecipe:
    stages: list[Stage]
    fleets: list[Fleet]
    variety: Variety | None = None
    judge: judges.Judge = "shared"
    judge_reward: dict[str, Any] = Field(default_factory=dict)
    dqn: dict[str, Any]
    teacher: Teaching
    prompt: Style
    dataset: str | None
    model: str
    start_from: str | None = None
    quantization: Quantization
    device: str
    threads: Count | None
    finetune: Finetuning
    evaluate: evaluation.Evaluating

    outputs: ClassVar = (storage.CURVE, resume.NAME, evaluation.FILE)

    def versions(self) -> dict[str, str]:
        """All but the settings, the trace and the code that decides what it learns."""
        device = find_device(self.device)
        versions = model_versions(self.model, device)
        if self.start_from:
            versions["train.start_from"] = checksums.path_checksum(
                checkpoint.locate(self.start_from)
            )
        if self.dataset:
            files = (_dataset_file(Path(self.dataset).expanduser(), fleet) for fleet in self.fleets)
            versions["train.dataset"] = checksums.checksum(
                list(map(checksums.path_checksum, files))
            )
        elif self.teacher.name == "local":
            versions["teacher_model"] = model_versions(self.teacher.model, device)["base_model"]
        return versions

    def train(self, config: DictConfig, problem: Problem, folder: Path) -> dict[str, Any]:
        if problem.environment != "dispatch" or "max_tokens" not in config.agent:
            raise BridgeError("train=lars is for scenario=lars agent=lars")
        if "dqn" in self.stages and not self.dataset:
            self._train_judges(config, folder)
        if self.threads:
            torch.set_num_threads(self.threads)
        if "dataset" in self.stages and not self.dataset:
            self._collect(config, folder)
        if "finetune" in self.stages and not (folder / storage.BEST_CHECKPOINT).exists():
            self._finetune(config, folder)
        if "evaluate" not in self.stages:
            return {}
        _made(folder / storage.BEST_CHECKPOINT, "finetune")
        return self.evaluate.run(config, folder, self.device, self.finetune.snapshots)

    def _problems(
        self, config: DictConfig, fleet: Fleet, rng: np.random.Generator
    ) -> Iterator[Problem]:
        """Without end, one for each batch of episodes."""
        own = {"vms": sum(fleet), "cpu_vms": fleet[0], "jobs": _JOBS}
        scenario: Any = OmegaConf.to_container(config.scenario, resolve=True)
        held_out = self.evaluate.unseen_tiers
        while True:
            drawn = self.variety.draw(scenario, held_out, rng) if self.variety else {}
            yield make_problem(changed(config, scenario=own | drawn, reward=self.judge_reward))

    def _train_judges(self, config: DictConfig, folder: Path) -> None:
        for fleet in self.fleets:
            problems = self._problems(
                config, fleet, np.random.default_rng([config.seed, 6, *fleet])
            )
            judges.train(self.judge, self.dqn, problems, config.seed, _judge_folder(folder, fleet))

    def _collect(self, config: DictConfig, folder: Path) -> None:
        options, teacher = self.teacher, None
        for fleet in self.fleets:
            if (path := _dataset_file(folder, fleet)).exists():
                continue
            trained = _made(_judge_folder(folder, fleet), "dqn")
            judge = checkpoint.load(trained, judges.NETWORKS[self.judge])
            teacher = teacher or self._teacher(config)
            # A prompt grows with its fleet, so each fleet gets about the same number of tokens.
            steps = options.steps * min(map(sum, self.fleets)) // sum(fleet) or 1
            rng = np.random.default_rng([config.seed, 5, *fleet])
            problems = self._problems(config, fleet, rng)
            with closing(dataset.play(problems, teacher, self.prompt, options.envs, rng)) as played:
                samples, counts = dataset.keep_agreed(
                    played, judge, steps, options.identical_vms_agree
                )
            source = {"rules": options.rule, "openai": options.openai.model, "local": options.model}
            facts: dict[str, Any] = {
                "teacher": f"{options.name}: {source[options.name]}",
                "prompt": self.prompt,
            }
            facts["trained_on"] = judge.trained_on
            path.parent.mkdir(exist_ok=True)
            dataset.write(path, samples, facts | {"fleet": fleet, **counts})
            print(
                f"Fleet {fleet[0]}+{fleet[1]}: of {counts['steps']} steps, the teacher names a VM "
                f"in {counts['valid']} and the DQN agrees on {len(samples)}."
            )

    def _teacher(self, config: DictConfig) -> Teacher:
        options = self.teacher
        if options.name == "rules":
            return dataset.rule_teacher(options.rule, self.prompt)
        if options.name == "openai":
            ask = Endpoint(options.openai).explain
        else:
            tokens = options.max_tokens or config.agent.max_tokens
            ask = LocalModel(options.model, "none", self.device, tokens).teach
        return lambda offers, prompts: ask(prompts)

    def _finetune(self, config: DictConfig, folder: Path) -> None:
        source = Path(self.dataset).expanduser() if self.dataset else folder
        files = [dataset.read(_made(_dataset_file(source, f), "dataset")) for f in self.fleets]
        samples = [sample for kept, _ in files for sample in kept]
        facts = {name: files[0][1][name] for name in ("teacher", "prompt")}
        facts |= {"agreement_rate": len(samples) / sum(header["steps"] for _, header in files)}
        facts["trained_on"] = sorted(
            {m for _, header in files for m in header.get("trained_on", ())}
        )
        facts |= {"model": self.model, "quantization": self.quantization, "fleets": self.fleets}
        model = LocalModel(self.model, self.quantization, self.device, config.agent.max_tokens)
        self.finetune.run(model, samples, folder, config.seed, facts, self.start_from)


def _judge_folder(folder: Path, fleet: Fleet) -> Path:
    return folder / "dqn" / f"{fleet[0]}+{fleet[1]}"


def _dataset_file(folder: Path, fleet: Fleet) -> Path:
    return folder / "dataset" / f"{fleet[0]}+{fleet[1]}.jsonl"


def _made(path: Path, stage: Stage) -> Path:
    if not path.exists():
        raise BridgeError(f"{path} does not exist; run the stage {stage} first")
    return path
