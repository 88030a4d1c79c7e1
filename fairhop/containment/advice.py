"""Words that the audit's remedies and `fairhop contain` share."""

from fairhop.words import code, shell_line

__all__ = ["ALREADY_QUARANTINED", "CAP_WARNING", "contain_command", "pool_label"]

ALREADY_QUARANTINED = (
    "It is already quarantined, which places only new work: end or move what runs outside."
)
CAP_WARNING = (
    "A cap alone helps little and can hurt: a wide job still meets one of the tenant's nodes, "
    "where its load is now crowded. To protect the others, use a quarantine."
)


def contain_command(tenant: str, verb: str = "set", flags: str = "--enforce") -> str:
    """Safe to paste, whatever the tenant is called."""
    name = shell_line(tenant)
    words = (flags, "--", name) if tenant.startswith("-") else (name, flags)
    return code(f"fairhop contain {verb} {' '.join(filter(None, words))}")


def pool_label(pool: str) -> str:
    return pool or "(default)"
