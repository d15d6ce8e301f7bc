"""What the tests and the benchmarks share: footage, and the surroundings of a live graph."""
