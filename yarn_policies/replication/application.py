"""The application to replicate, in the form that the ResourceManager's REST API takes."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from fairhop.errors import FairhopError
from fairhop.formats import files
from fairhop.formats.words import did_you_mean, quoted
from fairhop.snapshot import CPU, MEMORY, Amounts
from yarn_policies.replication import heartbeat
from yarn_policies.rest.responses import hadoop_json
from yarn_policies.sections import REPLICA_TAG, RUN_TAG_PREFIX

_MAX_BYTES = 2**22
_MAX_TAGS = 10  # By default, YARN refuses an application that has more.
_SPEC = "am-container-spec"
# Hadoop ignores a key that it does not know, so a misspelt one would be silently lost.
_KEYS = (
    _SPEC,
    "am-black-listing-requests",
    "am-container-node-label-expression",
    "app-node-label-expression",
    "application-id",
    "application-name",
    "application-tags",
    "application-type",
    "attempt-failures-validity-interval",
    "cancel-tokens-when-complete",
    "keep-containers-across-application-attempts",
    "log-aggregation-context",
    "max-app-attempts",
    "priority",
    "queue",
    "reservation-id",
    "resource",
    "unmanaged-AM",
)


@dataclass(frozen=True)
class Application:
    """An application submission context, from which each copy's is made."""

    context: dict[str, Any]
    # Hadoop's classpath, if the command cannot send its own heartbeats. Not part of the digest.
    classpath: str | None = None

    @classmethod
    def of_command(cls, command: str) -> "Application":
        """Return an application whose ApplicationMaster runs a bash script."""
        script = heartbeat.write_file_command(command.encode(errors="surrogateescape"), "copy.sh")
        line = f"{script} && exec bash copy.sh 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
        return cls({_SPEC: {"commands": {"command": line}}})

    @classmethod
    def read(cls, path: Path) -> "Application":
        """Read and validate a submission context from a JSON file."""

        def fail(problem: str) -> NoReturn:
            raise FairhopError(f"{path}: {problem}")

        try:
            context = hadoop_json.loads(files.read_text(path, _MAX_BYTES).encode())
        except json.JSONDecodeError as error:
            raise FairhopError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from error
        except (RecursionError, ValueError):
            fail("it is nested too deeply, or has too long a number")
        if not isinstance(context, dict):
            fail(f"expected a JSON object with {_SPEC!r}")
        for key in context.keys() - _KEYS:
            fail(f"an application has no key {quoted(key)}{did_you_mean(key, _KEYS)}")
        if not (isinstance(context.get(_SPEC), dict) and context[_SPEC].get("commands")):
            fail(f"it needs {_SPEC!r}, with 'commands'")
        if hadoop_json.flag(context.get("unmanaged-AM")):
            fail("an unmanaged application cannot be copied, as YARN does not start it")
        application = cls(context)
        try:
            application.copy("", 0, "")
            _ = application.size
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            fail("'resource', 'environment' or 'application-tags' is not in Hadoop's form")
        return application

    def with_overrides(self, size: Amounts, queue: str | None, name: str | None) -> "Application":
        """Return the application with the given resources, queue and name in place of its own."""
        whole = {MEMORY: 1024, CPU: 1} | self.size | size
        resource = self.context.get("resource", {}) | {
            "memory": whole[MEMORY],
            "vCores": whole[CPU],
        }
        given = {"resource": resource, "queue": queue, "application-name": name}
        return Application(self.context | {key: value for key, value in given.items() if value})

    def with_heartbeat(self, classpath: str) -> "Application":
        """Return the application with the heartbeat beside its command, on Hadoop's classpath."""
        return replace(self, classpath=classpath)

    @property
    def size(self) -> Amounts:
        """The resources that the ApplicationMaster asks for, as far as they are given."""
        resource, names = self.context.get("resource", {}), {"memory": MEMORY, "vCores": CPU}
        return {names[key]: int(amount) for key, amount in resource.items() if key in names}

    @property
    def digest(self) -> str:
        """The context's SHA-256. Only this is stored, since the context may hold credentials."""
        return hashlib.sha256(json.dumps(self.context, sort_keys=True).encode()).hexdigest()

    @property
    def name(self) -> str:
        return str(self.context.get("application-name") or f"replicated-{self.digest[:8]}")

    def copy(self, application_id: str, number: int, first_id: str) -> dict[str, Any]:
        """Return the submission context of one copy, of the run that began with `first_id`.

        YARN must not retry it: a retry is a copy too, and may belong on another host.
        """
        spec = self.context[_SPEC]
        variables = hadoop_json.entries(spec.get("environment"))
        if self.classpath is not None:
            spec = spec | {
                "commands": {"command": heartbeat.with_heartbeat(spec["commands"]["command"])}
            }
            variables = variables | {heartbeat.CLASSPATH_VARIABLE: self.classpath}
        variables = variables | {"FAIRHOP_COPY": str(number)}
        environment = {"entry": [{"key": key, "value": text} for key, text in variables.items()]}
        tags = [*hadoop_json.items(self.context.get("application-tags"), "tag"), REPLICA_TAG]
        if len(tags) < _MAX_TAGS:
            tags.append(RUN_TAG_PREFIX + first_id)
        return self.context | {
            "application-id": application_id,
            "application-name": self.name,
            "application-tags": {"tag": tags},
            "max-app-attempts": 1,
            _SPEC: spec | {"environment": environment},
        }
