"""The benchmarks. Each is a ratio or a cost, measured in one run on this machine."""
