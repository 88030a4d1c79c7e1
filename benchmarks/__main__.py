"""Runs the benchmarks that are named, or all of them."""

import importlib
import pkgutil
import sys
import traceback

import benchmarks
from fairhop.formats.terminal import table

names = sys.argv[1:] or [
    m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name[0] != "_"
]
modules = [importlib.import_module(f"benchmarks.{name}") for name in names]
ratios, broken = [], []
for module in (each for each in modules if hasattr(each, "run")):
    print(f"Running {module.__name__}", file=sys.stderr)
    try:
        ratios += module.run()
    except Exception:  # noqa: BLE001 - the others' results took minutes
        traceback.print_exc()
        broken.append(module.__name__)
rows = [
    [r.what, f"{r.measured:.3g}", "" if r.target is None else r.target, r.verdict, r.detail]
    for r in ratios
]
print(table(["Benchmark", ">Measured", ">At most", "", "From"], rows))
if broken:
    sys.exit(f"Could not run {', '.join(broken)}")
sys.exit(any(ratio.verdict == "MISSED" for ratio in ratios))
