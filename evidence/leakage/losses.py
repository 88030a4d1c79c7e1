"""Decides which messages are lost, and counts them."""

import random
import threading
from collections import Counter


class Losses:
    """The seeded fates of one sender's messages.

    Each kind of message on each link has a stream of its own. So with one seed, the same creates
    and deletes are lost however the polls fall between them.
    """

    def __init__(self, loss: float, seed: int) -> None:
        self._loss, self._seed, self._lock = loss, seed, threading.Lock()
        self._streams: dict[tuple[str, str], random.Random] = {}
        self._sent: Counter[str] = Counter()
        self.lost: Counter[tuple[str, str]] = Counter()  # By link and kind.

    def survives(self, link: str, kind: str) -> bool:
        """Count a message, and return whether it arrives."""
        with self._lock:
            if (link, kind) not in self._streams:
                self._streams[link, kind] = random.Random(f"{self._seed} {link} {kind}")
            is_lost = self._streams[link, kind].random() < self._loss
            self._sent[link] += 1
            self.lost[link, kind] += is_lost
        return not is_lost

    def counts(self, *links: str) -> dict[str, float]:
        """Return how many messages were sent, and lost, on each of these links."""
        counts: dict[str, float] = {}
        for link in links:
            counts[f"sent_{link}"] = self._sent[link]
            counts[f"lost_{link}"] = sum(n for (on, _), n in self.lost.items() if on == link)
        return counts
