"""Graphs that answer most rows well, and blow up on the others."""

import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from onnx import TensorProto

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.images import normalise
from diagnostics.onnx.binding import Binder
from diagnostics.onnx.vetting import vet
from diagnostics.predictor.feeds import Picture
from serving.fitness import require_servable
from tests.diagnostics.onnx.test_declaring import HOUSES, QUANTITY, stored
from tests.graphs import linear, model_of, node, photo, port
from tests.projects.runs.test_onnx import accept, send
from tests.stack import gone, wait_for


def with_a_square(*nodes):
    """`square` is ones, with as many on a side as the largest area sent."""
    side = [
        node("ReduceMax", ["x"], ["most"], keepdims=0),
        node("Cast", ["most"], ["side"], to=TensorProto.INT64),
        node("Mul", ["side", "both"], ["shape"]),
        node("Expand", ["one", "shape"], ["square"]),
    ]
    return model_of(
        [*side, *nodes], [port("x", [None, 1])], both=np.ones(2, np.int64), one=np.float32(1)
    )


def plus_the_sum_of(name):
    return node("ReduceSum", [name], ["sum"], keepdims=0), node("Add", ["x", "sum"], ["y"])


GREEDY = with_a_square(*plus_the_sum_of("square"))
# One operator, which for 4,000 takes many seconds and little memory.
SLOW = with_a_square(node("MatMul", ["square", "square"], ["big"]), *plus_the_sum_of("big"))


def answer(predictor, area):
    return predictor.predict_rows([{"area": area}]).predictions[0]


def process_of(predictor):
    with predictor.fitted.keeper.process() as process:
        return psutil.Process(process.pid)


def test_a_graph_is_stopped_at_its_memory_limit_and_answers_the_next_request(monkeypatch):
    monkeypatch.setattr(limits, "ONNX_WORKING_BYTES", 20 * limits.MB)
    greedy = stored(GREEDY)
    first = process_of(greedy)
    with pytest.raises(Refused, match="limit of 20 MB of working memory"):
        answer(greedy, 12_000)
    assert gone(first)
    assert answer(greedy, 3) == 3 + 9


def test_one_long_operator_is_stopped_at_the_time_limit(monkeypatch):
    slow = stored(SLOW)
    first = process_of(slow)
    with monkeypatch.context() as patch, pytest.raises(Refused, match=r"limit of 0\.1 s"):
        patch.setattr(limits, "ONNX_SECONDS", 0.1)
        answer(slow, 4_000)
    assert gone(first)
    assert answer(slow, 2) == 2 + 8


def test_a_crash_costs_one_request_of_one_model():
    slow, other = stored(SLOW), stored(linear([2.0]))
    process = process_of(slow)
    loaded = process.memory_info().rss
    with ThreadPoolExecutor() as pool:
        under_way = pool.submit(answer, slow, 4_000)
        wait_for(lambda: process.memory_info().rss > loaded + 30 * limits.MB)
        process.suspend()
        assert answer(other, 4) == 8
        process.kill()
        with pytest.raises(Refused, match="its process crashed"):
            under_way.result()
    assert answer(slow, 2) == 2 + 8


def test_an_output_of_the_wrong_size_is_refused_by_its_shape():
    with pytest.raises(Refused, match=r"has the shape \[2000, 2000\]"):
        answer(stored(with_a_square(node("Identity", ["square"], ["y"]))), 2_000)


def test_constants_that_unfold_on_loading_count_as_memory():
    nodes = [node("Expand", ["one", "shape"], ["big"]), node("Add", ["x", "big"], ["y"])]
    model = model_of(nodes, [port("x", [None, 1])], one=np.float32(1), shape=np.array([30_000_000]))
    vetted = vet(model.SerializeToString())
    held = Binder(vetted, HOUSES, ["area"], QUANTITY).load()
    assert vetted.memory_bytes < 1_000 < 80 * limits.MB < held


def test_the_process_counts_against_the_servers_memory(team, split):
    run = accept(team, send(team, split))
    assert (
        require_servable(run)
        > limits.ONNX_PROCESS_BYTES
        > run.load_outputs().footprint.memory_bytes
    )


def test_the_process_ends_when_its_model_is_put_away():
    predictor = stored(linear([2.0]))
    process = process_of(predictor)
    assert process.memory_info().rss < 1.3 * limits.ONNX_PROCESS_BYTES
    del predictor
    gc.collect()
    assert not process.is_running()


SERVER = """
import sys
from diagnostics.predictor import Predictor
predictor = Predictor.load(open(sys.argv[1], "rb"))
predictor.predict_rows([{"area": 1}])
assert "onnxruntime" not in sys.modules
print(flush=True)
predictor.predict_rows([{"area": 4_000}])
"""


def test_the_process_ends_with_a_server_that_is_killed(tmp_path):
    with (tmp_path / "slow").open("wb") as file:
        stored(SLOW).save(file)
    command = [sys.executable, "-c", SERVER, tmp_path / "slow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline() == os.linesep.encode()
        (process,) = psutil.Process(server.pid).children()
        server.kill()
    wait_for(lambda: gone(process))


def test_a_thin_strip_is_cut_before_it_is_enlarged(monkeypatch):
    from PIL import Image

    sizes, resize = [], Image.Image.resize
    strip = normalise(photo((200, 100, 0), (256, 1)))
    monkeypatch.setattr(
        Image.Image, "resize", lambda it, size, *rest: sizes.append(size) or resize(it, size, *rest)
    )
    pixels = Picture(900, 900, "rgb", True, "bilinear", 1_024).pixels(strip)
    assert sizes == [(900, 900)]
    assert np.abs(pixels - np.array([200, 100, 0])).max() < 4
