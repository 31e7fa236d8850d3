"""The four stages of LarS. Each skips what it has done, so any can stop and go on."""

import json
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from omegaconf import DictConfig, OmegaConf

from cloudsim_agents.dispatch.dqn.learner import DqnRecipe
from cloudsim_agents.dispatch.dqn.networks import SharedQ
from cloudsim_agents.dispatch.lars import adapter, dataset
from cloudsim_agents.dispatch.lars.agent import Mode, local_scheduler
from cloudsim_agents.dispatch.lars.dataset import Teacher
from cloudsim_agents.dispatch.lars.endpoint import Endpoint, EndpointSettings
from cloudsim_agents.dispatch.lars.evaluation import measure
from cloudsim_agents.dispatch.lars.finetune import Finetuning, snapshot
from cloudsim_agents.dispatch.lars.model import LocalModel, Quantization, model_versions
from cloudsim_agents.dispatch.lars.prompts import Style
from cloudsim_agents.learning import checkpoint, resume
from cloudsim_agents.learning.device import find_device
from cloudsim_bridge import (
    BridgeError,
    Problem,
    changed,
    checked,
    checksums,
    make_problem,
    settings,
    storage,
    write_json,
)
from cloudsim_bridge.bounds import Count

Stage = Literal["dqn", "dataset", "finetune", "evaluate"]
Fleet = tuple[int, int]
"""The numbers of CPU and of I/O VMs."""

_EVALUATION = "evaluation.json"
_DQN_JOBS = 500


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
class Evaluating:
    seeds: Count
    jobs: Count
    other_vms: list[Count]
    other_jobs: Count
    explained_jobs: Count


@settings
class LarsRecipe:
    stages: list[Stage]
    fleets: list[Fleet]
    dqn: dict[str, Any]
    teacher: Teaching
    prompt: Style
    dataset: str | None
    model: str
    quantization: Quantization
    device: str
    threads: Count | None
    finetune: Finetuning
    evaluate: Evaluating

    outputs: ClassVar = (storage.CURVE, resume.NAME, _EVALUATION)

    def versions(self) -> dict[str, str]:
        """All but the settings, the trace and the code that decides what it learns."""
        device = find_device(self.device)
        versions = model_versions(self.model, device)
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
        return self._evaluate(config, folder) if "evaluate" in self.stages else {}

    def _train_judges(self, config: DictConfig, folder: Path) -> None:
        recipe = checked(
            DqnRecipe, {k: v for k, v in self.dqn.items() if k != "_target_"}, "train.dqn"
        )
        policy = f"{SharedQ.__module__}.{SharedQ.__name__}"
        trainee = OmegaConf.create(
            {"seed": config.seed, "agent": {"name": "dqn", "policy": policy}}
        )
        for fleet in self.fleets:
            (own := _judge_folder(folder, fleet)).mkdir(parents=True, exist_ok=True)
            recipe.train(trainee, _problem(config, sum(fleet), _DQN_JOBS, fleet[0]), own)

    def _collect(self, config: DictConfig, folder: Path) -> None:
        options, teacher = self.teacher, None
        for fleet in self.fleets:
            if (path := _dataset_file(folder, fleet)).exists():
                continue
            judge = checkpoint.load(_made(_judge_folder(folder, fleet), "dqn"), SharedQ)
            teacher = teacher or self._teacher(config)
            # A prompt grows with its fleet, so each fleet gets about the same number of tokens.
            steps = options.steps * min(map(sum, self.fleets)) // sum(fleet) or 1
            problem = _problem(config, sum(fleet), _DQN_JOBS, fleet[0])
            samples, played = dataset.collect(
                problem,
                teacher,
                judge,
                self.prompt,
                steps,
                options.envs,
                options.identical_vms_agree,
                np.random.default_rng([config.seed, 5, *fleet]),
            )
            source = {"rules": options.rule, "openai": options.openai.model, "local": options.model}
            facts: dict[str, Any] = {
                "teacher": f"{options.name}: {source[options.name]}",
                "prompt": self.prompt,
            }
            facts["trained_on"] = problem.footprint()
            path.parent.mkdir(exist_ok=True)
            dataset.write(path, samples, facts | {"fleet": fleet, "steps": played})
            print(
                f"Fleet {fleet[0]}+{fleet[1]}: the DQN agrees on {len(samples)} of {played} steps."
            )

    def _teacher(self, config: DictConfig) -> Teacher:
        options = self.teacher
        if options.name == "rules":
            return dataset.rule_teacher(options.rule)
        speaker = (
            Endpoint(options.openai)
            if options.name == "openai"
            else LocalModel(
                options.model, "none", self.device, options.max_tokens or config.agent.max_tokens
            )
        )
        return lambda offers, prompts: speaker.explain(prompts)

    def _finetune(self, config: DictConfig, folder: Path) -> None:
        source = Path(self.dataset).expanduser() if self.dataset else folder
        files = [dataset.read(_made(_dataset_file(source, f), "dataset")) for f in self.fleets]
        samples = [sample for kept, _ in files for sample in kept]
        facts = {name: files[0][1][name] for name in ("teacher", "prompt")}
        facts |= {"agreement_rate": len(samples) / sum(header["steps"] for _, header in files)}
        facts["trained_on"] = sorted(
            {m for _, header in files for m in header.get("trained_on", ())}
        )
        facts |= {"model": self.model, "quantization": self.quantization}
        model = LocalModel(self.model, self.quantization, self.device, config.agent.max_tokens)
        self.finetune.run(model, samples, folder, config.seed, facts)

    def _evaluate(self, config: DictConfig, folder: Path) -> dict[str, Any]:
        best = _made(folder / storage.BEST_CHECKPOINT, "finetune")
        sizes, vms = self.evaluate, config.scenario.vms
        facts = checkpoint.read(best)[1]
        snapshots = {n: snapshot(folder, n) for n in self.finetune.snapshots}
        cases: list[tuple[Path | None, Mode, int, int, int]] = [
            (best, "fast", vms, sizes.jobs, facts["samples"]),
            *(
                (best, "fast", other, sizes.other_jobs, facts["samples"])
                for other in sizes.other_vms
            ),
            (best, "explain", vms, sizes.explained_jobs, facts["samples"]),
            (None, "fast", vms, sizes.jobs, 0),
            *(
                (path, "fast", vms, sizes.other_jobs, n)
                for n, path in snapshots.items()
                if path.exists()
            ),
        ]
        results = (
            json.loads((folder / _EVALUATION).read_bytes())
            if (folder / _EVALUATION).exists()
            else []
        )
        for path, mode, fleet, jobs, samples in cases[len(results) :]:
            options = (self.device, config.agent.max_tokens)
            untuned = (self.model, self.quantization, *options)
            model = adapter.load(path, None, *options)[0] if path else LocalModel(*untuned)
            scheduler = local_scheduler(model, mode, facts["prompt"], config.agent.fallback)
            problem = _problem(config, fleet, -(-jobs // sizes.seeds), None, split="test")
            case = {"samples": samples, "mode": mode, "vms": fleet}
            results.append(case | measure(scheduler, problem, sizes.seeds, mode == "explain"))
            write_json(folder / _EVALUATION, results)
        shown = ("teacher", "agreement_rate", "samples", "validation_loss")
        headline = {name: value for name, value in results[0].items() if name != "by_seed"}
        return headline | {name: facts[name] for name in shown}


def _problem(
    config: DictConfig, vms: int, jobs: int, cpu_vms: int | None, split: str | None = None
) -> Problem:
    scenario = {"vms": vms, "jobs": jobs, "cpu_vms": cpu_vms}
    trace = {"split": split or config.trace.split}
    return make_problem(changed(config, scenario=scenario, trace=trace))


def _judge_folder(folder: Path, fleet: Fleet) -> Path:
    return folder / "dqn" / f"{fleet[0]}+{fleet[1]}"


def _dataset_file(folder: Path, fleet: Fleet) -> Path:
    return folder / "dataset" / f"{fleet[0]}+{fleet[1]}.jsonl"


def _made(path: Path, stage: Stage) -> Path:
    if not path.exists():
        raise BridgeError(f"{path} does not exist; run the stage {stage} first")
    return path
