"""Dominant Resource Fairness, after Ghodsi, Zaharia, Hindman, Konwinski, Shenker and Stoica."""

from collections.abc import Mapping

__all__ = ["dominant_share"]


def dominant_share(
    held: Mapping[str, float], capacity: Mapping[str, float]
) -> tuple[str | None, float]:
    """The resource of which `held` is the largest share, and that share.

    A resource without capacity has no shares. Of equal shares, the first by name is returned.
    """
    shares = {r: held[r] / capacity[r] for r in sorted(held) if held[r] and capacity.get(r)}
    return max(shares.items(), key=lambda item: item[1], default=(None, 0.0))
