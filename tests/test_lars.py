import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from cloudsim_agents.dispatch.lars import dataset, prompts, reasons
from cloudsim_agents.dispatch.lars.model import LocalModel
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.learning import checkpoint
from cloudsim_agents.learning.device import find_device
from cloudsim_bridge import BridgeError, Simulator, compose, run, train
from rig import cli, problem, summaries

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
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
    "train.evaluate={seeds:1,jobs:2,other_vms:[2],other_jobs:1,explained_jobs:1}",
]


def offers(vms):
    base = problem("scenario=lars", f"scenario.vms={vms}")
    with Simulator(base, OBSERVES) as simulator:
        simulator.reset([0])
        return Offers.each(simulator.step_one(0).observation, base.message)[0]


@pytest.mark.parametrize("style", ["compact", "paper"])
def test_a_prompt_lists_every_vm_in_order(style):
    prompt = prompts.STYLES[style](offers(60), 0)
    marks = [f"{name}:" if style == "paper" else name for name in prompt.names]
    assert (
        len(set(marks)) == 60
        and [word for word in prompt.situation.split() if word in marks][-60:] == marks
    )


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


def test_false_reasoning_is_caught():
    seen = offers(11)
    prompt = prompts.compact(seen)
    text = reasons.write(seen, prompt, 2)
    assert all(reasons.check(seen, prompt, text, 2).values())
    assert reasons.check(seen, prompt, text.replace("price 1", "price 2"), 2) == {
        "vm": True,
        "numbers": False,
        "claims": True,
    }
    assert not reasons.check(seen, prompt, text, 4)["vm"]


def test_the_cached_prefix_and_padding_change_nothing():
    model = LocalModel(MODEL, "none", "cpu", 1)
    encoded = [model.encode(prompts.compact(offers(vms)), prompts.CHOICE) for vms in (2, 5)]
    with torch.no_grad():
        batched = model.hidden(encoded[0].prefix, [each.rest for each in encoded])[:, -1]
        for state, each in zip(batched, encoded, strict=True):
            plain = model.network.get_decoder()(torch.tensor([[*each.prefix, *each.rest]]))
            np.testing.assert_allclose(state, plain.last_hidden_state[0, -1], atol=1e-3)
    (reply,) = model.choose([prompts.paper(offers(11))])
    assert prompts.paper(offers(11)).choice_in(reply.text) is not None


def test_the_shipped_adapter_schedules_and_explains():
    assert summaries("scenario=lars", "agent=lars", "scenario.jobs=30")[0]["success_rate"] >= 0.9
    path, summary = run(
        compose(["scenario=lars", "agent=lars", "agent.mode=explain", "scenario.jobs=2"])
    )
    lines = [json.loads(line) for line in (path / "reasoning.jsonl").read_text().splitlines()]
    assert [line["job"] for line in lines] == [0, 1] and "The deadline is 0.25 s" in lines[0][
        "text"
    ]
    assert (
        summary["invalid_rate"] == 0
        and summary["prompt_tokens"] > summary["completion_tokens"] > 20
    )


def test_a_local_model_that_is_always_cut_off_is_an_error():
    with pytest.raises(BridgeError, match=r"none of the model's 2 answers was valid.*cut off"):
        summaries(
            "scenario=lars",
            "agent=llm",
            "agent.mode=explain",
            "agent.max_tokens=1",
            "scenario.jobs=2",
        )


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


def test_each_stage_runs_alone_on_an_int8_base():
    overrides = [*TINY, "train.quantization=int8"]
    with pytest.raises(BridgeError, match="run the stage dqn first"):
        train(compose([*overrides, "train.stages=[dataset]"]))
    for stage in ("dqn", "dataset", "finetune"):
        assert train(compose([*overrides, f"train.stages=[{stage}]"]))[1] == {}
    samples, facts = dataset.read(Path("t/dataset/1+1.jsonl"))
    tensors, _ = checkpoint.read(Path("t/best.safetensors"))
    assert facts["teacher"] == "rules: cheapest_on_time" and 2 <= len(samples) <= facts["steps"]
    assert all(value.any() for value in tensors.values()) and len(tensors) == 30 * 2 * 2
    written = Path("t/best.safetensors").stat().st_mtime_ns
    summary = train(compose(overrides))[1]
    assert summary["agreement_rate"] == len(samples) / facts["steps"]
    assert Path("t/best.safetensors").stat().st_mtime_ns == written
    assert [case["vms"] for case in json.loads(Path("t/evaluation.json").read_text())] == [
        3,
        2,
        3,
        3,
    ]


def test_an_nf4_base_trains():
    train(compose([*TINY, "train.quantization=nf4", "train.stages=[dqn,dataset,finetune]"]))
    assert np.isfinite(checkpoint.read(Path("t/best.safetensors"))[1]["validation_loss"])


def test_a_local_teacher_that_names_no_vm_is_an_error():
    teacher = (
        "train.teacher.name=local",
        f"train.teacher.model={MODEL}",
        "train.teacher.max_tokens=1",
    )
    with pytest.raises(BridgeError, match="none of the model's 4 answers was valid"):
        train(compose([*TINY, *teacher]))
    assert not Path("t/dataset").exists()


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(BridgeError, match=r'pip install "\.\[llm\]"'):
        summaries("scenario=lars", "agent=lars")
