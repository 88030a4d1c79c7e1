"""The containment file, which `fairhop contain` writes and the schedulers read.

It is JSON because the ResourceManager can read that with the libraries that it has.
"""

import hashlib
import secrets
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import msgspec

from fairhop.formats import files
from fairhop.formats.json_text import escape_controls
from fairhop.formats.versioned import FileFormat, Header
from fairhop.formats.words import quoted
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size

MAX_BYTES = 2**22
_FORMAT = FileFormat(
    name="fairhop-containment",
    version=1,
    noun="containment file",
    command="fairhop contain set",
    max_bytes=MAX_BYTES,
)


@dataclass(frozen=True)
class RulesFile:
    """The contents of a containment file."""

    policy: Policy
    digest: str  # The file's SHA-256. A ResourceManager reports it for the file that it loaded.


# Unknown keys are refused, or a misspelt one would silently leave a rule unenforced.
class _Rule(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    tenant: str
    mode: Mode
    nodes: int | str
    hosts: tuple[str, ...] = ()
    enforce: bool = False
    name: str = ""
    reason: str = ""


class _File(Header, msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    salt: str
    rules: list[_Rule] = []
    exempt: dict[Mode, list[str]] = {}


def new_policy() -> Policy:
    """Return a policy with no rules and a random salt."""
    return Policy(salt=secrets.token_hex(16))


def load(path: Path) -> RulesFile:
    """Read a containment file, or raise FairhopError."""
    raw = files.read_bytes(path, MAX_BYTES)
    return RulesFile(loads(raw, path), hashlib.sha256(raw).hexdigest())


def loads(raw: bytes, file: str | Path) -> Policy:
    """Parse the content of a containment file. `file` is the name that errors give."""
    try:
        return _policy(_FORMAT.decode(raw, file, _File))
    except ValueError as error:
        _FORMAT.fail(file, error)


def dumps(policy: Policy) -> bytes:
    """Return the content of the containment file for `policy`."""
    rules = [
        _Rule(r.tenant, r.mode, r.size.text, r.hosts, r.enforce, r.name, r.reason)
        for r in policy.rules
    ]
    exempt = {mode: sorted(tenants) for mode, tenants in policy.exempt.items() if tenants}
    file = _File(_FORMAT.name, _FORMAT.version, salt=policy.salt, rules=rules, exempt=exempt)
    return escape_controls(msgspec.json.format(msgspec.json.encode(file))) + b"\n"


def _policy(file: _File) -> Policy:
    if not file.salt:
        raise ValueError("the salt is empty")
    for tenant, rules in Counter(rule.tenant for rule in file.rules).most_common(1):
        if rules > 1:
            raise ValueError(f"{quoted(tenant)} has {rules} rules, and a tenant may have one")
    exempt = {mode: frozenset(tenants) for mode, tenants in file.exempt.items()}
    return Policy(file.salt, tuple(map(_rule, file.rules)), exempt)


def _rule(raw: _Rule) -> Rule:
    try:
        if not raw.tenant:
            raise ValueError("it names no tenant")
        if raw.tenant == EVERYONE and raw.mode is Mode.QUARANTINE:
            raise ValueError("only a cap can be for everyone")
        if raw.hosts and raw.mode is Mode.CAP:
            raise ValueError("only a quarantine can name its hosts")
        size = Size(str(raw.nodes))
    except ValueError as error:
        raise ValueError(f"the rule for {quoted(raw.tenant)}: {error}") from error
    return Rule(raw.tenant, raw.mode, size, raw.hosts, raw.enforce, raw.name, raw.reason)
