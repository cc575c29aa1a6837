"""The parts of the fault drill, which `benchmarks.faults` runs."""
