"""Runs an experiment by name."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from fairhop import plugins
from fairhop.errors import FairhopError, UsageError
from fairhop.snapshot import load as load_snapshot
from fairhop.words import did_you_mean, quoted, some
from sim_harness.experiment import Experiment, Outcome, SnapshotExperiment, TraceExperiment

__all__ = ["Run", "inputs", "run"]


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


def inputs(kind: type[Experiment[Any]]) -> dict[str, str | None]:
    """What each flag that names a file must name, or None if the experiment refuses it."""
    return {
        "trace": kind.trace if issubclass(kind, TraceExperiment) else None,
        "snapshot": kind.snapshot if issubclass(kind, SnapshotExperiment) else None,
        "topology": kind.topology if issubclass(kind, SnapshotExperiment) else None,
    }


def run(
    name: str,
    *,
    seed: int = 1,
    quick: bool = False,
    changes: Mapping[str, Any] | None = None,
    trace: Path | None = None,
    snapshot: Path | None = None,
    topology: Path | None = None,
) -> Run:
    experiments = plugins.load("experiments")
    if name not in experiments:
        hint = did_you_mean(name, experiments)
        raise UsageError(f"no experiment {quoted(name)}{hint}; see `fairhop sim list`")
    if seed < 0:
        raise UsageError("the seed must not be negative")
    experiment: Experiment[Any] = experiments[name]()
    parameters = _parameters(experiment, {**(experiment.quick if quick else {}), **(changes or {})})
    paths = {"trace": trace, "snapshot": snapshot, "topology": topology}
    given = {flag: str(path) for flag, path in paths.items() if path is not None}
    _check_inputs(name, experiments, given)
    if missing := experiment.missing():
        raise FairhopError(f"experiment {name} {missing}")
    if trace is not None and isinstance(experiment, TraceExperiment):
        outcome = experiment.replay(parameters, seed, trace)
    elif snapshot is not None and isinstance(experiment, SnapshotExperiment):
        outcome = experiment.what_if(parameters, seed, load_snapshot(snapshot), topology)
    else:
        outcome = experiment.run(parameters, seed)
    return Run(name, experiment, seed, quick, msgspec.to_builtins(parameters) | given, outcome)


def _check_inputs(
    name: str, experiments: Mapping[str, type[Experiment[Any]]], given: Collection[str]
) -> None:
    takes = inputs(experiments[name])
    for flag in given:
        if not takes[flag]:
            takers = [other for other, kind in experiments.items() if inputs(kind)[flag]]
            raise UsageError(f"experiment {name} takes no {flag}; --{flag} is for {some(takers)}")
    if "trace" in given and "snapshot" in given:
        raise UsageError("give --trace or --snapshot, not both")
    for flag, partner in (("snapshot", "topology"), ("topology", "snapshot")):
        if flag in given and takes[partner] and partner not in given:
            raise UsageError(f"with --{flag}, {name} also needs --{partner}: {takes[partner]}")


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
