"""The people and apps of `benchmarks.deadline`."""
