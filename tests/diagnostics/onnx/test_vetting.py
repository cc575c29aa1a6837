import gzip
import io
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.onnx.formats import require_onnx
from diagnostics.onnx.vetting import vet
from tests.graphs import by_tenure, model_of, node, port


def zipped(name, text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, text)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "said", "export"),
    [
        (pickle.dumps({"a": 1}), "is a pickle", "skl2onnx.to_onnx"),
        (gzip.compress(pickle.dumps(1)), "joblib", "skl2onnx.to_onnx"),
        (zipped("net/data.pkl", "x"), "torch.save", "external_data=False"),
        (zipped("metadata.json", '{"keras_version": "3"}'), "Keras file", "model.export"),
        (b"\x89HDF\r\n\x1a\n", "Keras file", "model.export"),
        (b'{"learner":{}}', "XGBoost's own", "convert_xgboost"),
        (b"a,b\n1,2\n", "not an ONNX model", "torch.onnx.export"),
    ],
)
def test_another_format_is_named_with_the_way_to_export_it(content, said, export):
    with pytest.raises(Refused, match=said) as refusal:
        require_onnx(content, len(content))
    assert export in refusal.value.message


def test_a_model_over_the_limit_is_refused_from_its_size():
    with pytest.raises(Refused, match="limit of 200 MB"):
        require_onnx(by_tenure(), limits.ONNX_BYTES + 1)


def elsewhere():
    tensor = numpy_helper.from_array(np.ones(1, np.float32))
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.data")
    return node("Constant", [], ["y"], value=tensor)


def in_the_graph(inner):
    return model_of([inner], [port("x", [None, 1])])


def in_a_subgraph(inner):
    branch = helper.make_graph([inner], "branch", [], [port("y", None)])
    choice = node("If", ["yes"], ["z"], then_branch=branch, else_branch=branch)
    return model_of([choice], [port("x", [None, 1])], [port("z", None)], yes=True)


def in_a_function(inner):
    opsets = [helper.make_opsetid("", 18)]
    function = helper.make_function("own", "Layer", ["x"], ["y"], [inner], opsets)
    call = node("Layer", ["x"], ["y"], domain="own")
    return model_of([call], [port("x", [None, 1])], functions=[function])


@pytest.mark.parametrize("place", [in_the_graph, in_a_subgraph, in_a_function])
@pytest.mark.parametrize(
    ("inner", "said"),
    [
        (elsewhere(), "external data"),
        (node("Gelu", ["x"], ["y"], domain="com.microsoft"), "com.microsoft.Gelu"),
        (node("Mystery", ["x"], ["y"]), "custom operators: “Mystery”"),
    ],
)
def test_external_data_and_custom_operators_are_found_wherever_they_are(place, inner, said):
    with pytest.raises(Refused, match=said):
        vet(place(inner).SerializeToString())


@pytest.mark.parametrize("place", [in_a_subgraph, in_a_function])
def test_standard_operators_pass_in_the_same_places(place):
    signature = vet(place(node("Relu", ["x"], ["y"])).SerializeToString()).signature
    assert [str(it) for it in signature.inputs] == ["float32, any × 1"]


@given(st.integers(1, len(by_tenure()) - 1), st.binary(max_size=2))
def test_a_damaged_file_is_read_or_refused(at, noise):
    for content in (by_tenure()[:at], by_tenure()[:at] + noise + by_tenure()[at + len(noise) :]):
        try:
            assert vet(content).signature.inputs
        except Refused as refusal:
            assert refusal.field == "file"
