"""Runs the benchmarks that are named, or all of them."""

import importlib
import pkgutil
import sys

import benchmarks
from fairhop.report.terminal import table

names = sys.argv[1:] or [
    m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name[0] != "_"
]
modules = [importlib.import_module(f"benchmarks.{name}") for name in names]
ratios = [ratio for module in modules if hasattr(module, "run") for ratio in module.run()]
rows = [
    [r.what, f"{r.measured:.3g}", r.target, "met" if r.measured <= r.target else "MISSED", r.detail]
    for r in ratios
]
print(table(["Benchmark", ">Measured", ">At most", "", "From"], rows))
sys.exit(any(ratio.measured > ratio.target for ratio in ratios))
