"""The papers' effects, measured on the labs and set beside the simulator's predictions.

Each subpackage is one measurement:

- `measure.py` has `measure(quick: bool) -> Results`, which runs it on a lab.
- `results.json` holds the last full run, as measured.
- `tables.py` has `tables(results) -> list[Table]`, which needs no lab and runs the simulator.
- `method.md` opens its section of the manual's page.
"""

import pkgutil
from pathlib import Path

FOLDER = Path(__file__).parent


def names() -> list[str]:
    """Return the names of the measurements."""
    return [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if module.ispkg]
