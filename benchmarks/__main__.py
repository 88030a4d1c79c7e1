import sys

from benchmarks import (
    broadness,
    containment_jar,
    drf,
    filters,
    location,
    mapreduce,
    schedulers,
    trust,
    yarn_audit,
)
from fairhop.report.terminal import table

MODULES = (
    broadness,
    containment_jar,
    drf,
    filters,
    location,
    mapreduce,
    schedulers,
    trust,
    yarn_audit,
)
ratios = [ratio for module in MODULES for ratio in module.run()]
rows = [
    [r.what, f"{r.measured:.3g}", r.target, "met" if r.measured <= r.target else "MISSED", r.detail]
    for r in ratios
]
print(table(["Benchmark", ">Measured", ">At most", "", "From"], rows))
sys.exit(any(ratio.measured > ratio.target for ratio in ratios))
