"""ONNX Runtime, imported only by the processes that run a graph."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def session(model: bytes, threads: int) -> "InferenceSession":
    """The graph in `model`, ready to run on `threads` threads of the CPU."""
    # Read once, when the library loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    # Failures are raised, so printing them too would only fill the log.
    options.log_severity_level = 4
    # A waiting thread would otherwise keep a core busy, and an arena would keep the memory of
    # the largest batch for as long as the model is loaded.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
