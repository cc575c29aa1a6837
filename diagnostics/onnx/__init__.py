"""Models that were trained elsewhere and uploaded in ONNX."""
