"""Who may submit to a queue."""

from yarn_policies.conf import _java
from yarn_policies.queues import Acl


def submitters(parent: Acl | None, submit: str | None, administer: str | None) -> Acl:
    """Add a queue's two ACLs to its parent's. Unset, each is everyone at the root only."""
    default = "*" if parent is None else " "
    own = [_parse(default if text is None else text) for text in (submit, administer)]
    acls = [parent or Acl(), *own]
    if any(acl.everyone for acl in acls):
        return Acl(everyone=True)
    return Acl(
        users=tuple(sorted({user for acl in acls for user in acl.users})),
        groups=tuple(sorted({group for acl in acls for group in acl.groups})),
    )


def _parse(text: str) -> Acl:
    users, _, groups = text.partition(" ")
    if "*" in (_java.trim(users), _java.trim(groups)):
        return Acl(everyone=True)
    return Acl(users=tuple(_java.split(users)), groups=tuple(_java.split(groups)))
