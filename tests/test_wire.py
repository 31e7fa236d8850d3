"""The protocol, spoken from the proto files alone, and what each side makes of nonsense."""

import json
import struct
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from py4j.java_gateway import GatewayParameters, JavaGateway
from py4j.protocol import Py4JError

from cloudsim_bridge import BridgeError
from cloudsim_bridge.v1 import agent_pb2 as pb
from cloudsim_bridge.v1 import dispatch_pb2
from cloudsim_bridge.wire.jvm import connect, shared_jvm
from cloudsim_bridge.wire.simulator import setup
from cloudsim_bridge.wire.tensors import Spec, pack
from rig import problem


@pytest.fixture
def stream():
    with closing(connect().stream) as stream:
        assert stream.receive().hello.protocol_version == 1
        yield stream


def test_an_episode_as_the_protocol_page_describes_it(stream):
    message = pb.Setup(protocol_version=1, envs=1, observe=["job"], action="vm")
    message.scenario.Pack(
        dispatch_pb2.DispatchScenario(
            vms=[{"speed": 2, "price": 1}], base_mips=100, mismatch_factor=2
        )
    )
    (job,) = stream.exchange(pb.AgentMessage(setup=message)).specs.observations
    values = {"arrival_s": 1, "length": 50, "deadline_s": 1}
    workload = [
        pb.Tensor(name=name, dtype=pb.DTYPE_FLOAT64, data=struct.pack("<d", value))
        for name, value in values.items()
    ]
    workload.append(pb.Tensor(name="io", dtype=pb.DTYPE_BOOL, data=b"\0"))
    first = stream.exchange(pb.AgentMessage(step={"resets": [{"workload": workload}]})).outcome
    assert (
        dict(zip(job.columns, struct.unpack("<5d", first.observations[0]), strict=True)).items()
        >= values.items()
    )
    last = stream.exchange(pb.AgentMessage(step={"action": struct.pack("<i", 0)})).outcome
    assert json.loads(last.endings[0].summary_json)["mean_response_s"] == 0.25


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"setup": {"protocol_version": 2}}, "the agent speaks protocol version 2"),
        (
            {"setup": {"protocol_version": 1, "envs": 1, "scenario": {"type_url": "a/Third"}}},
            "asks for the environment a/Third",
        ),
        ({"step": {}}, "needs a Setup"),
        ({}, "no known kind"),
    ],
)
def test_the_simulator_names_what_it_refuses(stream, message, text):
    assert text in stream.exchange(pb.AgentMessage(**message)).error.message


@pytest.mark.parametrize(
    "overrides",
    [
        ("scenario=lars", "scenario.jobs=3"),
        ("scenario.hosts=4", "scenario.vms=30", "scenario.intervals=3", "trace.vms=2"),
    ],
)
def test_the_simulator_answers_any_tensor_with_a_result_or_a_reason(stream, overrides):
    base = problem(*overrides)

    @settings(max_examples=150)
    @given(
        st.integers(0, 99),
        st.integers(0, 40),
        st.binary(max_size=9),
        st.booleans(),
        st.sampled_from([0, 1, 2, 3, 4, 77, None, None, None, None]),
    )
    def check(which, at, noise, cut, dtype):
        workload = pack(base.workload(0))
        tensor = workload[which % len(workload)]
        tensor.data = tensor.data[:at] + noise + (b"" if cut else tensor.data[at + len(noise) :])
        tensor.dtype = tensor.dtype if dtype is None else dtype
        specs = stream.exchange(pb.AgentMessage(setup=setup(base, ["state"], "", 1))).specs
        action = bytes(4 * int(np.prod(specs.action.shape)))
        for step in [pb.Step(resets=[pb.Reset(workload=workload)]), *[pb.Step(action=action)] * 3]:
            answer = stream.exchange(pb.AgentMessage(step=step))
            if answer.HasField("error"):
                assert "the simulator failed" not in answer.error.message
                return
            assert np.isfinite(np.frombuffer(answer.outcome.rewards)).all()

    check()


@settings(max_examples=300)
@given(
    st.integers(0, 5),
    st.lists(st.integers(0, 3), max_size=2),
    st.lists(st.sampled_from(["", "a", "b"]), max_size=2),
    st.booleans(),
    st.binary(max_size=16),
)
def test_the_agent_decodes_any_tensor_or_gives_a_reason(dtype, shape, columns, table, data):
    try:
        spec = Spec.of(pb.TensorSpec(dtype=dtype, shape=shape, columns=columns, table=table))
        assert spec.decode(data, 1).tobytes() == data
    except BridgeError as error:
        assert "the simulator sent" in str(error)


def test_py4j_requires_its_token():
    stranger = JavaGateway(
        gateway_parameters=GatewayParameters(port=shared_jvm().gateway.gateway_parameters.port)
    )
    with pytest.raises(Py4JError):
        stranger.jvm.System.nanoTime()
