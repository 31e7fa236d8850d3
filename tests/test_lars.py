import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import torch

from cloudsim_agents.dispatch.lars import dataset, prompts, reasons
from cloudsim_agents.dispatch.lars.model import LocalModel
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.learning import checkpoint
from cloudsim_bridge import BridgeError, Simulator, compose, run, train
from rig import problem, summaries, until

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


def test_an_answer_without_a_choice_goes_to_the_fallback():
    (summary,) = summaries(
        "scenario=lars", "agent=llm", "agent.mode=explain", "agent.max_tokens=1", "scenario.jobs=3"
    )
    assert summary["invalid_rate"] == 1
    assert (
        summary["reward"]
        == summaries("scenario=lars", "agent=earliest_finish", "scenario.jobs=3")[0]["reward"]
    )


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


def test_a_local_teacher_that_names_no_vm_gives_no_samples():
    teacher = "train.teacher.name=local", f"train.teacher.model={MODEL}", "agent.max_tokens=1"
    with pytest.raises(BridgeError, match="the dataset has 0 samples"):
        train(compose([*TINY, *teacher]))
    assert dataset.read(Path("t/dataset/1+1.jsonl"))[1]["teacher"] == f"local: {MODEL}"


def test_the_openai_teacher_asks_a_real_server_once_and_leaks_no_key(monkeypatch, capfd):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    endpoint = f"train.teacher.openai={{model:'{MODEL}',base_url:'http://127.0.0.1:{port}/v1',max_tokens:3,concurrency:1}}"
    overrides = [*TINY, "train.teacher.name=openai", endpoint, "train.stages=[dqn,dataset]"]
    serve = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    with subprocess.Popen(serve) as server:
        try:
            until(lambda: listening(port), 120)
            with pytest.raises(BridgeError, match="cap of 2 requests"):
                train(compose([*overrides, "train.teacher.openai.max_requests=2", "out=capped"]))
            train(compose(overrides))
        finally:
            server.kill()
    train(compose([*overrides, "train.teacher.openai.max_requests=0", "out=again"]))
    assert Path("again/dataset/1+1.jsonl").read_bytes() == Path("t/dataset/1+1.jsonl").read_bytes()
    files = [*Path().rglob("*.*"), *Path(os.environ["CLOUDSIM_BRIDGE_CACHE"]).rglob("*.json")]
    assert not any(b"sk-secret" in file.read_bytes() for file in files) and "sk-secret" not in str(
        capfd.readouterr()
    )


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_an_endpoint_is_retried_and_its_errors_hide_the_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    replies = [
        (429, {}),
        (200, {"choices": [{"message": {"content": "Choice: B"}}]}),
        (401, {"error": {"message": "bad key sk-secret"}}),
    ]

    class Flaky(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            status, body = replies.pop(0)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(json.dumps(body))))
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        overrides = (
            "scenario=lars",
            "agent=llm",
            "agent.source=openai",
            f"agent.openai.base_url=http://127.0.0.1:{server.server_port}",
        )
        assert summaries(*overrides, "scenario.jobs=1")[0]["invalid_rate"] == 0
        with pytest.raises(BridgeError, match=r"bad key \*\*\*"):
            summaries(*overrides, "scenario.jobs=1", "scenario.vms=4")
        server.shutdown()


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(BridgeError, match=r'pip install "\.\[llm\]"'):
        summaries("scenario=lars", "agent=lars")
