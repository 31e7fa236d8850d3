import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import grpc
import pytest

from cloudsim_bridge import compose, run
from cloudsim_bridge.v1 import agent_pb2 as pb
from cloudsim_bridge.wire.jvm import JAR, find_java
from rig import COMMAND, ROOT, agent_file, cli, simulated, until

RUN = ["agent=random", "seed=3", "scenario.intervals=20"]


def simulator(start, **variables):
    return start(find_java(), "-XX:TieredStopAtLevel=1", "-jar", JAR, **variables)


def served(count):
    until(lambda: len(list(Path("out").glob("*/summary.json"))) == count)
    return [simulated(json.loads(path.read_text())) for path in Path("out").glob("*/summary.json")]


@pytest.mark.slow
def test_gradlew_run_gives_the_results_of_run_and_may_start_first(start):
    gradle = start(ROOT / "gradlew", "--no-daemon", "--quiet", "--project-dir", ROOT, "run")
    assert any("Waiting for" in line for line in gradle.stdout)
    start(COMMAND, "serve", *RUN, "out=out")
    assert gradle.wait(60) == 0
    path, summary = run(compose(RUN))
    assert served(1) == [simulated(summary)]
    assert (
        next(Path("out").glob("*/migrations.csv")).read_bytes()
        == (path / "migrations.csv").read_bytes()
    )


def test_eight_simulators_have_agents_of_their_own_and_outlast_bad_clients(start):
    server = start(COMMAND, "serve", *RUN, "out=out")
    assert "Serving" in server.stdout.readline()
    simulators = [simulator(start) for _ in range(8)]
    with grpc.insecure_channel(f"127.0.0.1:{os.environ['CLOUDSIM_BRIDGE_PORT']}") as channel:
        session = channel.stream_stream(
            "/cloudsim_bridge.v1.Agent/Session", None, pb.AgentMessage.FromString
        )
        newer = pb.SimulatorMessage(hello=pb.Hello(protocol_version=9)).SerializeToString()
        token = [("authorization", f"Bearer {next(Path('home').rglob('*.token')).read_text()}")]
        assert "protocol version 9" in next(session(iter([newer]), metadata=token)).error.message
        with pytest.raises(grpc.RpcError):
            next(session(iter([b"\xff\xff"]), metadata=token))
    assert [each.wait(90) for each in simulators] == [0] * 8
    assert served(8) == [simulated(run(compose(RUN))[1])] * 8
    assert "cannot listen" in cli("serve", *RUN).stderr


@pytest.mark.parametrize("fate", ["raise ValueError('boom')", "import os; os._exit(1)"])
def test_the_simulator_learns_how_the_agent_ended(start, fate):
    agent = f"from cloudsim_bridge import Agent\nclass A(Agent):\n def act(self, o): {fate}\n"
    Path("mine.py").write_text(agent)
    start(COMMAND, "serve", "agent=mine.py")
    client = simulator(start)
    assert client.wait(30) == 1
    assert (
        "ValueError: boom" if "boom" in fate else "connection to the agent ended"
    ) in client.stdout.read()


@pytest.mark.parametrize("fault", ["deadline", "kill"])
def test_a_stuck_agent_does_not_hold_up_the_report_of_a_fault(start, fault):
    agent = agent_file("open('began', 'w'); time.sleep(600)")
    server = start(COMMAND, "serve", agent, "timeout_s=1" if fault == "deadline" else "seed=0")
    client = simulator(start)
    until(Path("began").exists)
    began_s = time.monotonic()
    if fault == "kill":
        client.kill()
    reason = "took over timeout_s=1" if fault == "deadline" else "simulator has ended"
    assert reason in next(line for line in server.stdout if line.startswith("error:"))
    assert client.wait(5) and time.monotonic() - began_s < 5
    assert fault == "kill" or reason in client.stdout.read()
    assert server.poll() is None


def test_other_addresses_need_a_token_and_tls_works(start):
    assert "set CLOUDSIM_BRIDGE_TOKEN" in cli("serve", *RUN, "serve.host=0.0.0.0").stderr
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=x"
    request += " -addext subjectAltName=IP:127.0.0.1"
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    subprocess.run(["openssl", *request.split()], check=True, capture_output=True)
    tls = {"CLOUDSIM_BRIDGE_TLS_CERT": "cert", "CLOUDSIM_BRIDGE_TLS_KEY": "key"}
    start(COMMAND, "serve", *RUN, "out=out", CLOUDSIM_BRIDGE_TOKEN="right", **tls)
    wrong, right = (
        simulator(start, CLOUDSIM_BRIDGE_TOKEN=token, **tls) for token in ("wrong", "right")
    )
    assert (wrong.wait(30), right.wait(30)) == (1, 0) and len(served(1)) == 1
    assert "TOKEN does not match" in wrong.stdout.read()


def test_only_the_servers_own_user_is_admitted(start):
    server = start(COMMAND, "serve", *RUN, "out=out")
    assert "Serving" in server.stdout.readline()
    stranger = simulator(start, HOME=str(Path("another home").absolute()))
    assert stranger.wait(30) == 1 and "another user's" in stranger.stdout.read()
    assert not Path("out").exists()
    (token,) = Path("home").rglob("*.token")
    assert token.stat().st_mode & 0o077 == 0
    assert simulator(start).wait(30) == 0 and len(served(1)) == 1
    server.terminate()
    assert server.wait(10) and not token.exists()
