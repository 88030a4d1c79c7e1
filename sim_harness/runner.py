"""Runs an experiment by name."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from fairhop import plugins
from fairhop.errors import FairhopError, UsageError
from fairhop.words import did_you_mean, quoted, some
from sim_harness.experiment import Experiment, Outcome, TraceExperiment

__all__ = ["Run", "run"]


@dataclass(frozen=True)
class Run:
    name: str
    experiment: Experiment[Any]
    seed: int
    quick: bool
    parameters: dict[str, Any]
    outcome: Outcome

    @property
    def failed(self) -> bool:
        return any(not claim.holds and not claim.known_gap for claim in self.outcome.claims)


def run(
    name: str,
    *,
    seed: int = 1,
    quick: bool = False,
    changes: Mapping[str, Any] | None = None,
    trace: Path | None = None,
) -> Run:
    experiments = plugins.load("experiments")
    if name not in experiments:
        hint = did_you_mean(name, experiments)
        raise UsageError(f"no experiment {quoted(name)}{hint}; see `fairhop sim list`")
    if seed < 0:
        raise UsageError("the seed must not be negative")
    experiment: Experiment[Any] = experiments[name]()
    parameters = _parameters(experiment, {**(experiment.quick if quick else {}), **(changes or {})})
    if missing := experiment.missing():
        raise FairhopError(f"experiment {name} {missing}")
    shown = msgspec.to_builtins(parameters)
    if trace is None:
        return Run(name, experiment, seed, quick, shown, experiment.run(parameters, seed))
    if not isinstance(experiment, TraceExperiment):
        takers = [other for other, kind in experiments.items() if issubclass(kind, TraceExperiment)]
        raise UsageError(f"experiment {name} takes no trace; --trace is for {some(takers)}")
    outcome = experiment.replay(parameters, seed, trace)
    return Run(name, experiment, seed, quick, {**shown, "trace": str(trace)}, outcome)


def _parameters(experiment: Experiment[Any], changes: Mapping[str, Any]) -> Any:
    types = {field.name: field.type for field in msgspec.structs.fields(experiment.parameters)}
    values = {}
    for written, value in changes.items():
        key = written.strip().replace("-", "_")
        if key not in types:
            hint = did_you_mean(key, types) or f" (it has {', '.join(types)})"
            raise UsageError(f"the experiment has no parameter {quoted(key)}{hint}")
        values[key] = _convert(key, value, types[key])
    try:
        return experiment.parameters(**values)
    except ValueError as error:
        raise UsageError(str(error)) from error


def _convert(key: str, value: Any, kind: Any) -> Any:
    is_list = isinstance(msgspec.inspect.type_info(kind), msgspec.inspect.CollectionType)
    given = [v.strip() for v in value.split(",")] if is_list and isinstance(value, str) else value
    try:
        converted = msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`", "").partition(", got ")[0].partition(" - at ")[0].lower()
        raise UsageError(f"{key}={value}: {problem}") from error
    if isinstance(converted, float) and not math.isfinite(converted):
        raise UsageError(f"{key}={value}: expected a finite number")
    return converted
