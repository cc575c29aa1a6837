"""Models uploaded in ONNX: declared, tried on a few rows, and then scored as a run."""
