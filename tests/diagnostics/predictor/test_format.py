import io
import subprocess
import sys

import msgspec
import numpy as np
import pytest

from diagnostics import arrays, packing
from diagnostics.errors import Refused
from diagnostics.knobs import MODELS
from diagnostics.predictor import Predictor
from diagnostics.predictor.predictor import FORMAT
from diagnostics.predictor.trees import LEFT
from diagnostics.training import train
from tests.diagnostics.training.problems import mixed_frame, problem, quick, stored

ROW = {"age": 41, "hours": None, "job": "nurse", "member": "yes", "note": "a cook"}


def small(model):
    frame = mixed_frame("multiclass", rows=100).assign(note=lambda f: "a " + f["job"])
    return train(*problem(frame, note="text"), quick(model)).predictor


def load(header, held, version=FORMAT):
    file = io.BytesIO()
    arrays.save(file, "predictor", version, msgspec.Raw(header), held)
    return Predictor.load(file)


def damaged(array):
    yield array.astype(np.float32)
    yield array[..., None]
    if array.size:
        yield array[:-1]
        for value in (np.nan,) if array.dtype.kind == "f" else (-2, 2**30):
            copy = array.copy()
            copy.flat[-1] = np.array(value).astype(array.dtype)
            yield copy


@pytest.mark.parametrize("model", MODELS)
def test_a_wrong_type_shape_or_index_in_any_array_is_refused_on_loading(model):
    header, held = packing.pack(small(model))
    assert load(header, held).predict_rows([ROW]).predictions[0] in ("low", "mid", "top")
    for name, array in held.items():
        for bad in damaged(array):
            with pytest.raises(Refused, match="damaged"):
                load(header, held | {name: bad})


def test_a_tree_that_would_loop_for_ever_is_refused():
    predictor = small("tree")
    predictor.fitted.model.nodes[-1, LEFT] = 0
    with pytest.raises(Refused, match="order of nodes"):
        load(*packing.pack(predictor))


def test_a_cut_off_file_and_a_later_format_are_refused():
    predictor = small("linear")
    with pytest.raises(Refused, match="damaged"):
        Predictor.load(io.BytesIO(stored(predictor)[:-50]))
    with pytest.raises(Refused, match=f"format {FORMAT + 1}"):
        load(*packing.pack(predictor), version=FORMAT + 1)


SERVER = f"""
import sys
from diagnostics.predictor import Predictor, warm_up

heavy = {{"pandas", "sklearn", "scipy", "PIL"}}
assert not heavy & set(sys.modules)
# Numba imports SciPy if it can, so make all of them absent.
sys.modules.update(dict.fromkeys(heavy))
warm_up()

from numba.core import event
with event.install_recorder("numba:compiler_lock") as compiling:
    for path in sys.argv[1:]:
        with open(path, "rb") as file:
            print(*Predictor.load(file).predict_rows([{ROW}]).predictions)
assert not compiling.buffer
"""


def test_serving_needs_no_heavy_library_and_compiles_nothing_once_warm(tmp_path):
    predictors = {model: small(model) for model in MODELS}
    for model, predictor in predictors.items():
        (tmp_path / model).write_bytes(stored(predictor))
    command = [sys.executable, "-c", SERVER, *(tmp_path / model for model in predictors)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [
        p.predict_rows([ROW]).predictions[0] for p in predictors.values()
    ]
