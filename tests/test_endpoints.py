"""OpenAI-compatible endpoints: a mock on loopback, and a real llama-server where there is one."""

import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from cloudsim_agents.dispatch.lars import dataset
from cloudsim_bridge import BridgeError, compose, report, run, train
from cloudsim_bridge.runs.sweep import sweep
from rig import summaries, until

LLM = "scenario=lars", "agent=llm", "agent.source=openai", "agent.prompt=paper"


def saying(content, finish_reason="stop", model="mock", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"model": model, "choices": [choice]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["content-length"])))
        )
        status, body = self.server.answer(self.server.requests[-1])
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class Mock(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.answer = [], lambda request: saying("Choice: 2")
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.overrides = [*LLM, f"agent.openai.base_url={self.url}"]

    def play(self, *overrides, jobs=3):
        """The summary, and the VMs that were chosen."""
        path, summary = run(compose([*self.overrides, f"scenario.jobs={jobs}", *overrides]))
        lines = (path / "reasoning.jsonl").read_text().splitlines()
        return summary, {json.loads(line)["vm"] for line in lines}


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    with Mock() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (saying(None), "names no VM"),
        (saying(None, refusal="I cannot"), "refused: I cannot"),
        (saying("Choice: 1", "length"), "cut off"),
        (saying("Choice: 1", "content_filter"), "content filter"),
    ],
)
def test_a_model_that_never_answers_is_an_error_and_is_not_cached(mock, reply, cause):
    mock.answer = lambda request: reply
    with pytest.raises(BridgeError, match=f"none of the model's 3 answers was valid.*{cause}"):
        mock.play()
    mock.answer = lambda request: saying("Choice: 4")
    assert mock.play()[1] == {4}


def test_a_model_that_seldom_answers_gets_no_rules_credit(mock):
    mock.answer = lambda request: saying("Choice: 0" if len(mock.requests) == 1 else None)
    summary, _ = mock.play("out=o/run", jobs=100)
    assert summary["invalid_rate"] == 0.99 and summary["success_rate"] < 0.5
    report("o", figures=False)
    assert "<th>invalid answers (%)</th>" in Path("o/report.html").read_text()


def test_the_model_and_the_limit_that_were_set_are_sent(mock):
    for overrides in ([], ["agent.model=X", "agent.max_tokens=7"], ["agent.openai.model=Y"]):
        mock.play(*overrides, jobs=1)
    sent = [(each["model"], each["max_tokens"]) for each in mock.requests]
    assert sent == [("gpt-4o", 400), ("X", 7), ("Y", 400)]


def test_the_teacher_is_the_model_that_was_set_and_no_key_is_stored(mock, capfd):
    mock.answer = lambda request: saying("Choice: 0")
    recipe = "train.fleets=[[1,1]] train.dqn.rounds=2 train.dqn.validation_episodes=1"
    recipe += " train.stages=[dqn,dataset]"
    teacher = f"train.teacher={{name:openai,model:X,steps:8,openai:{{base_url:'{mock.url}'}}}}"
    train(
        compose(
            ["scenario=lars", "agent=lars", "train.prompt=paper", *recipe.split(), teacher, "out=t"]
        )
    )
    assert {each["model"] for each in mock.requests} == {"X"}
    assert dataset.read(Path("t/dataset/1+1.jsonl"))[1]["teacher"] == "openai: X"
    files = [*Path().rglob("*.*"), *Path(os.environ["CLOUDSIM_BRIDGE_CACHE"]).rglob("*.json")]
    assert not any(b"sk-secret" in file.read_bytes() for file in files)
    assert "sk-secret" not in str(capfd.readouterr())


def test_answers_are_cached_and_can_be_replayed(mock):
    with pytest.raises(BridgeError, match="cap of 2 requests"):
        mock.play("agent.openai.max_requests=2")
    mock.play()
    assert len(mock.requests) == 2 + 1 + 1  # one of them checks that the model is the same
    assert mock.play("agent.openai.max_requests=0")[1] == {2} and len(mock.requests) == 4


@pytest.mark.parametrize("name", ["mock", "another"], ids=["unannounced", "announced"])
def test_a_swapped_model_is_asked_and_not_pooled_with_the_old(mock, name):
    overrides = [*mock.overrides, "scenario.jobs=3", "out=o"]
    sweep("run", [*overrides, "seed=0,1"])
    mock.answer = lambda request: saying("Choice: 7", model=name)
    assert not any(job.skipped for job in sweep("run", [*overrides, "seed=0,1,2"])[1])
    assert mock.play()[1] == {7}
    entrants = report("o", figures=False).rankings[0].comparison.entrants
    assert sorted(len(each.cases) for each in entrants) == [2, 3]


def test_a_swap_in_mid_run_is_an_error(mock):
    mock.answer = lambda request: saying("Choice: 7", model=f"m{len(mock.requests)}")
    with pytest.raises(BridgeError, match="became m2 in mid-run"):
        mock.play()


@pytest.mark.parametrize(
    "refuses", [("max_tokens", "temperature"), ()], ids=["OpenAI's", "an open one"]
)
def test_a_reasoning_model_works(mock, refuses):
    def answer(request):
        for name in refuses:
            if name in request:
                return 400, {
                    "error": {"message": f"Unsupported parameter: '{name}'", "param": name}
                }
        if request.get("max_completion_tokens", request.get("max_tokens")) < 2000:
            return saying("", "length", reasoning_content="Let me see")
        return saying("Choice: 3")

    mock.answer = answer
    summary, vms = mock.play()
    assert (summary["invalid_rate"], vms) == (0, {3}) and len(mock.requests) <= 3 + 2


def test_partial_usage_and_content_in_parts_are_read(mock):
    parts = [{"type": "thinking", "text": "Choice: 9"}, {"type": "text", "text": "Choice: 5"}]
    mock.answer = lambda request: (200, saying(parts[::-1])[1] | {"usage": {"prompt_tokens": 10}})
    summary, vms = mock.play()
    assert (vms, summary["prompt_tokens"], summary["completion_tokens"]) == ({5}, 30, 0)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {"error": {"message": "overloaded"}}), "did not answer: overloaded"),
        ((200, {"choices": []}), "sent no choices"),
        ((200, {"choices": [{"message": None}]}), "sent no choices"),
        ((200, b"<html>"), "did not answer"),
        ((401, {"error": {"message": "bad key sk-secret"}}), r"bad key \*\*\*"),
    ],
)
def test_what_is_no_completion_is_a_clear_error(mock, reply, message):
    mock.answer = lambda request: reply
    with pytest.raises(BridgeError, match=message):
        mock.play()


def test_a_busy_endpoint_is_asked_again(mock):
    mock.answer = lambda request: (429, {}) if len(mock.requests) == 1 else saying("Choice: 1")
    assert mock.play()[1] == {1}


def test_a_real_llama_server():
    if not (shutil.which("llama-server") and (model := os.environ.get("CLOUDSIM_BRIDGE_GGUF"))):
        pytest.skip("needs llama-server, and a model's file in CLOUDSIM_BRIDGE_GGUF")
    # A small model keeps to the form of an answer only by a grammar.
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", "0", "--threads", "1"]
    command += ["--grammar", 'root ::= "Choice: " [0-9]']
    with Path("log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            url = until(
                lambda: re.search(r"listening on (http://\S+)", Path("log").read_text()), 60
            )[1]
            overrides = *LLM, f"agent.openai.base_url={url}/v1", "scenario.jobs=3"
            (summary,) = summaries(*overrides)
            assert summary["invalid_rate"] == 0 and summary["prompt_tokens"] > 300
            with pytest.raises(BridgeError, match="cut off"):
                summaries(*overrides, "agent.max_tokens=2")
        finally:
            server.kill()
    assert summaries(*overrides, "agent.openai.max_requests=0")[0]["reward"] == summary["reward"]
