"""Speed targets, as ratios within one run: `make bench`. docs/benchmarks.md has the figures."""
