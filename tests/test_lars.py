import dataclasses
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from cloudsim_agents.dispatch.lars import dataset, examples, prompts, reasons
from cloudsim_agents.dispatch.lars.claims import judge
from cloudsim_agents.dispatch.lars.model import LocalModel
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.learning import checkpoint
from cloudsim_agents.learning.device import find_device
from cloudsim_bridge import BridgeError, Simulator, compose, run, train
from cloudsim_bridge.reports.build import report
from cloudsim_bridge.settings import from_target, plain
from rig import cli, problem, summaries

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPENINGS = [prompts.CHOICE, prompts.REASONING]
TINY = [
    *(
        "scenario=lars",
        "agent=lars",
        "agent.max_tokens=4",
        "out=t",
        "scenario.vms=3",
        "train.fleets=[[1,1]]",
    ),
    *(
        "train.dqn.rounds=6",
        "train.dqn.validation_episodes=1",
        "train.teacher.steps=4",
        "train.teacher.envs=2",
    ),
    *("train.finetune.snapshots=[]", "train.finetune.reasoning_share=0.5"),
    "train.evaluate={seeds:1,jobs:2,other_vms:[2],other_jobs:1,explained_jobs:1,snapshot_jobs:1}",
]


def offers(vms):
    base = problem("scenario=lars", f"scenario.vms={vms}")
    with Simulator(base, OBSERVES) as simulator:
        simulator.reset([0])
        observation = simulator.step_one(0).observation
    return Offers.each({name: each.copy() for name, each in observation.items()}, base.message)[0]


@pytest.mark.parametrize("style", ["compact", "paper"])
def test_a_prompt_lists_every_vm_in_order(style):
    prompt = prompts.STYLES[style](offers(60), None)
    marks = [f"{name}:" if style == "paper" else name for name in prompt.names]
    assert len(set(marks)) == 60
    assert [word for word in prompt.situation.split() if word in marks][-60:] == marks


def test_the_default_prompt_has_raw_facts_and_nothing_that_follows_from_the_deadline():
    seen = offers(3)
    seen.vms["wait_s"], seen.vms["price"] = [0, 0.0472, 0], [3, 12.5, 7]
    prompt = prompts.STYLES[compose(["scenario=lars", "agent=lars"]).train.prompt](seen, None)
    assert prompt.situation.endswith(
        "250ms; A cpu idle x1.0 $03.0 A; B io busy047 x1.0 $12.5 B; C io idle x1.1 $07.0 C;"
    )
    hopeless = prompts.facts(dataclasses.replace(seen, deadline_s=np.array([0.001])))
    assert hopeless.situation == prompt.situation.replace("250ms", "001ms")


def test_training_never_draws_the_prices_or_speeds_that_are_held_out():
    config = compose(["scenario=lars", "agent=lars"])
    recipe, rng = from_target(config.train, "train"), np.random.default_rng(0)
    held_out = recipe.evaluate.unseen_tiers
    draws = [recipe.variety.draw(plain(config.scenario), held_out, rng) for _ in range(300)]
    for name in ("price", "speed"):
        drawn = {tier[name] for each in draws for tier in each["tiers"]}
        assert len(drawn) > 10 and not drawn & {tier[name] for tier in held_out}


@pytest.mark.parametrize(
    ("answer", "vm"),
    [
        ("Choice: 10", 10),
        ("choice: 1. No, the optimal choice is **VM ID 2**.", 2),
        ("Choice: 11", None),
        ("VM 3 is fine", None),
        ("Choice: 2\nThis choice minimises cost.", 2),
        ("Choice: 2. Reason for this choice: 3 is dearer. Second choice: 4", 2),
        ("A bad choice is VM 7, since", None),
        ("**Final choice:** `VM #4`", 4),
        ('{"choice": 5}', 5),
        ("<think>Choice: 1</think>Choice: 6", 6),
        ("<think>Choice: 1", None),
        ("Choice: 2 or 3", None),
        ("Choice: -1", None),
        ("Choice: 2.5", None),
    ],
)
def test_the_last_choice_counts_if_it_names_a_vm(answer, vm):
    assert prompts.paper(offers(11)).choice_in(answer) == vm


@pytest.mark.parametrize("style", prompts.STYLES)
def test_the_teachers_reasoning_is_true_of_any_vm(style):
    seen = offers(11)
    prompt = prompts.STYLES[style](seen, np.random.default_rng(0))
    for vm in range(11):
        assert judge(seen, prompt, reasons.write(style, seen, prompt, vm), vm) == ("true", [])


@pytest.mark.parametrize(
    ("text", "verdict", "false"),
    [
        ("VM B io idle x1.0 $1 is on time", "true", []),
        ("VM B io idle x1.0 $3 is on time", "false", ["$3"]),
        (
            "VM B cpu busy047 x1.1 $1 is late",
            "false",
            ["x1.1", "busy047", "busy", "cpu", "is late"],
        ),
        ("Job io work 200ms deadline 300ms. VM B has price 1", "false", ["deadline 300ms"]),
        ("The deadline is 0.25 s, and VM B has a speed of 1.", "true", []),
        ("Idle io from $1. Idle cpu from $1. VM B costs $1", "false", ["Idle cpu from $1"]),
        ("No io is idle. VM B costs $1", "false", ["No io is idle"]),
        ("VM B costs $1. VM Z is free", "false", ["VM Z"]),
        ("VM C costs $2", "unchecked", []),
        ("It is the best", "unchecked", []),
    ],
)
def test_an_explanation_is_checked_against_the_state(text, verdict, false):
    seen = offers(3)
    seen.vms["wait_s"], seen.vms["price"] = 0, [0.5, 1, 2]
    times = {"nominal_s": np.array([0.2]), "execution_s": np.full(3, 0.2)}
    seen = dataclasses.replace(seen, matches=seen.vms["io"] == 1, **times)
    assert judge(seen, prompts.facts(seen), text, 1) == (verdict, false)


@pytest.fixture
def exact_model(monkeypatch):
    monkeypatch.setattr("cloudsim_agents.dispatch.lars.model._precision", lambda _: torch.float32)
    return LocalModel(MODEL, "int8", "cpu", 1)


@torch.no_grad()
def test_the_loss_is_the_plain_one_whatever_is_cached_padded_or_shared(exact_model):
    model, batch, expected = exact_model, [], 0
    assert model.network.model.layers[0].mlp.up_proj.weight.dtype == torch.int8
    for vms in (2, 4):
        prompt = prompts.facts(seen := offers(vms))
        text = reasons.write("facts", seen, prompt, 1)
        batch.append(examples.encode(model, dataset.Sample(prompt, text, 1), OPENINGS))
        for opening, answer in zip(OPENINGS, (" B", text.removeprefix(OPENINGS[1])), strict=True):
            (prefix, rest), tokens = model.encode(prompt, opening), model.answer(opening, answer)
            labels = torch.tensor([[-100] * (len(prefix) + len(rest)) + tokens])
            mean = model.network(torch.tensor([[*prefix, *rest, *tokens]]), labels=labels).loss
            expected += mean.item() * len(tokens)
    assert examples.loss(model, batch).item() == pytest.approx(expected, rel=1e-4)
    with_twin = examples.encode(model, dataset.Sample(prompt, text, 1, (2,)), OPENINGS)
    assert examples.loss(model, [with_twin]) < examples.loss(model, batch[1:])
    (reply,) = model.choose([prompts.paper(offers(11))])
    assert prompts.paper(offers(11)).choice_in(reply.text) is not None


def test_the_shipped_adapter_schedules_and_explains():
    assert summaries("scenario=lars", "agent=lars", "scenario.jobs=20")[0]["success_rate"] >= 0.9
    overrides = [
        "scenario=lars",
        "agent=lars",
        "agent.mode=explain",
        "scenario.jobs=2",
        "out=o/run",
    ]
    path, summary = run(compose(overrides))
    lines = [json.loads(line) for line in (path / "reasoning.jsonl").read_text().splitlines()]
    assert [(line["job"], line["verdict"]) for line in lines] == [(0, "true"), (1, "true")]
    assert re.fullmatch(
        r"Reasoning: .* deadline 250ms\. Idle .* VM (\w) .* Choice: \1", lines[0]["text"]
    )
    assert (summary["invalid_rate"], summary["true_explanation_rate"]) == (0, 1)
    assert summary["prompt_tokens"] > summary["completion_tokens"] > 20
    lines[1] |= {"verdict": "false", "false_claims": ["$99"]}
    (path / "reasoning.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    page = report(Path("o")).page.read_text()
    assert "FALSE: $99" in page and "Figure 4" in page


def test_the_papers_recipe_is_the_papers_throughout():
    config = compose(["scenario=lars", "agent=lars", "train=lars_paper"])
    recipe = from_target(config.train, "train")
    assert [recipe.dqn[key] for key in ("optimizer", "replay_size", "batch_size", "discount")] == [
        *("RMSprop", 1600, 60, 0.9)
    ]
    assert (recipe.judge, recipe.judge_reward["form"]) == ("dense", "equation_13")
    assert (recipe.finetune.bare_choice, recipe.evaluate.mode) == (False, "explain")
    small = f"train.model={MODEL}", "train.teacher.name=rules", "train.dqn.rounds=30"
    train(compose(["train=lars_paper", *TINY, *small, "train.stages=[dqn,dataset]"]))
    assert dataset.read(Path("t/dataset/1+1.jsonl"))[1]["prompt"] == "paper"


def test_a_local_model_that_is_always_cut_off_is_an_error():
    with pytest.raises(BridgeError, match=r"none of the model's 2 answers was valid.*cut off"):
        summaries(
            "scenario=lars",
            "agent=llm",
            "agent.mode=explain",
            "agent.max_tokens=1",
            "scenario.jobs=2",
        )


@pytest.mark.slow
def test_the_command_warns_of_nothing_and_records_the_base_model():
    done = cli("run", "scenario=lars", "agent=lars", "scenario.jobs=1", "out=o")
    versions = json.loads(Path("o/run.json").read_text())["versions"]
    assert done.returncode == 0 and "trust_remote_code" not in done.stderr
    assert re.fullmatch("[0-9a-f]{40}", versions["base_model"])
    assert (versions["torch"], versions["device"]) == (torch.__version__, find_device("auto").type)


def test_a_name_on_the_hub_is_not_made_a_path(monkeypatch):
    class OnWindows(type(Path())):
        def __str__(self):
            return super().__str__().replace("/", "\\")

    monkeypatch.setattr("cloudsim_agents.dispatch.lars.model.Path", OnWindows)
    assert LocalModel(MODEL, "none", "cpu", 1).tokenizer.name_or_path == MODEL


@pytest.mark.slow
def test_each_stage_runs_alone_on_an_int8_base():
    overrides = TINY
    with pytest.raises(BridgeError, match="run the stage dqn first"):
        train(compose([*overrides, "train.stages=[dataset]"]))
    for stage in ("dqn", "dataset", "finetune"):
        assert train(compose([*overrides, f"train.stages=[{stage}]"]))[1] == {}
    samples, facts = dataset.read(Path("t/dataset/1+1.jsonl"))
    tensors, _ = checkpoint.read(Path("t/best.safetensors"))
    assert facts["teacher"] == "rules: cheapest_on_time" and 2 <= len(samples) <= facts["steps"]
    assert all(value.any() for value in tensors.values()) and len(tensors) == 30 * 6 * 2
    written = Path("t/best.safetensors").stat().st_mtime_ns
    summary = train(compose(overrides))[1]
    assert summary["agreement_rate"] == len(samples) / facts["steps"]
    assert Path("t/best.safetensors").stat().st_mtime_ns == written
    cases = json.loads(Path("t/evaluation.json").read_text())
    assert [(case["vms"], case["mode"], case["unseen_tiers"]) for case in cases] == [
        *((3, "fast", False), (2, "fast", False), (3, "fast", True)),
        *((3, "explain", False), (3, "explain", True), (3, "fast", False)),
    ]


@pytest.mark.slow
def test_an_nf4_base_trains():
    train(compose([*TINY, "train.quantization=nf4", "train.stages=[dqn,dataset,finetune]"]))
    assert np.isfinite(checkpoint.read(Path("t/best.safetensors"))[1]["validation_loss"])


@pytest.mark.slow
def test_a_local_teacher_reasons_and_is_then_asked_for_its_choice():
    teacher = "name=local", f"model={MODEL}", "max_tokens=3"
    train(
        compose(
            [*TINY, *(f"train.teacher.{each}" for each in teacher), "train.stages=[dqn,dataset]"]
        )
    )
    samples, facts = dataset.read(Path("t/dataset/1+1.jsonl"))
    assert (facts["teacher"], facts["valid"], facts["steps"]) == (f"local: {MODEL}", 4, 4)
    assert all(re.fullmatch(r"Reasoning:.+\nChoice: \w", each.text, re.DOTALL) for each in samples)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(BridgeError, match=r'pip install "\.\[llm\]"'):
        summaries("scenario=lars", "agent=lars")
