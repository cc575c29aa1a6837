"""Tells a model file's format from its first bytes, so that a pickle is never opened."""

from diagnostics import limits
from diagnostics.errors import Refused

START_BYTES = 4_096
EXPORTS = {
    "PyTorch": (
        'torch.onnx.export(model.eval(), (example_batch,), "model.onnx", external_data=False)'
    ),
    "scikit-learn": ('onnx.save(skl2onnx.to_onnx(model, X[:1].astype("float32")), "model.onnx")'),
    "XGBoost": (
        "onnx.save(onnxmltools.convert_xgboost(model, initial_types="
        '[("X", FloatTensorType([None, X.shape[1]]))]), "model.onnx")'
    ),
    "Keras": 'model.export("model.onnx", format="onnx")',
}

_RUNS_CODE = "Opening one can run any code that is in it, so this site never does."
# joblib's compressors: zlib, gzip, bz2, xz, lzma and lz4.
_COMPRESSED = (
    *(b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda"),
    *(b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x5d\x00\x00", b"\x04\x22\x4d\x18"),
)


def require_onnx(start: bytes, size: int) -> None:
    if not start:
        raise Refused("The file is empty.", field="file")
    # Every exporter writes the field for the format's version first.
    if start[0] != 0x08:
        what, libraries = _recognise(start)
        ways = "".join(f"\n{name}: {EXPORTS[name]}" for name in libraries)
        raise Refused(f"{what} Export the model to ONNX instead.{ways}", field="file")
    if size > limits.ONNX_BYTES:
        limit = limits.ONNX_BYTES // limits.MB
        raise Refused(f"The model is over the limit of {limit} MB.", field="file")


def _recognise(start: bytes) -> tuple[str, list[str]]:
    zipped = start.startswith(b"PK")
    if zipped and b"data.pkl" in start:
        return f"This is a file from torch.save, which holds a pickle. {_RUNS_CODE}", ["PyTorch"]
    if start.startswith(b"\x89HDF") or (zipped and b"keras_version" in start):
        return f"This is a Keras file. {_RUNS_CODE}", ["Keras"]
    if start.startswith(b"\x80"):
        return f"This is a pickle. {_RUNS_CODE}", list(EXPORTS)
    if start.startswith(_COMPRESSED):
        return f"This is a compressed file, such as joblib's pickle. {_RUNS_CODE}", list(EXPORTS)
    if start.startswith(b"{") and b"learner" in start[:40]:
        return "This is XGBoost's own format.", ["XGBoost"]
    return f"This is {'a zip archive, ' * zipped}not an ONNX model.", list(EXPORTS)
