"""Runs `fairhop reap --apply` as a timer would, through a proxy that loses its messages."""

import configparser
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path

from evidence.leakage.cases import REAPER_FROM_API, REAPER_TO_API, Setup
from evidence.leakage.clouds import Cloud
from evidence.leakage.losses import Losses
from evidence.results import Run
from fairhop.cli.command import Exit
from tests.live import workers
from tests.live.cloud_lab import layout
from tests.live.cloud_lab.lossy_proxy import REQUEST, LossyProxy
from tests.live.processes import LabError


class Reaper:
    """The reaper of some clouds. It leaves the others alone, by `--owner`."""

    def __init__(self, setup: Setup, clouds: Sequence[Cloud], conf: Path, losses: Losses) -> None:
        self._interval, self._losses = setup.reap_interval, losses
        self._durations: list[float] = []
        self._failed = 0
        self._words = [
            *("reap", "--once", "--apply", "--os-cloud=lab", f"--config-file={conf}"),
            "--enable=unclaimed,stuck-build,stray-allocation",
            *(f"--owner={cloud.name}" for cloud in clouds),
        ]
        self.proxy = LossyProxy(
            lambda way, method: self._losses.survives(
                REAPER_TO_API if way == REQUEST else REAPER_FROM_API, method
            )
        )
        self.environment = {
            "OS_CLIENT_CONFIG_FILE": str(layout.CLOUDS_YAML),
            **{"http_proxy": self.proxy.url, "no_proxy": "", "NO_PROXY": ""},
        }
        _write_options(conf, setup, [cloud.project for cloud in clouds])

    def run(self, worker: Executor, stopping: threading.Event) -> None:
        """Reap until `stopping` is set. A run that could not begin is tried again in a second."""
        wait = 0.0
        while not stopping.wait(wait):
            began = time.monotonic()
            ended = worker.submit(workers.fairhop, self._words).result()
            took = time.monotonic() - began
            if ended.out:
                self._durations.append(took)
                wait = self._interval - took
            elif ended.status == Exit.COULD_NOT_RUN:
                self._failed, wait = self._failed + 1, 1
            else:
                raise LabError(f"fairhop reap exited with {ended.status}:\n{ended.err}")

    def result(self) -> Run:
        """Return how its runs and its messages fared."""
        values = {
            "runs": len(self._durations),
            "failed_runs": self._failed,
            "seconds": sum(self._durations),
        }
        return Run("Reaper", values | self._losses.counts(REAPER_TO_API, REAPER_FROM_API))


def _write_options(conf: Path, setup: Setup, projects: Sequence[str]) -> None:
    seconds = {
        "claim_window": setup.claim_window,
        # As in the paper, a server goes as soon as it is found unclaimed.
        **dict.fromkeys(("unclaimed_stop_after", "unclaimed_delete_after", "reap_confirm_wait"), 0),
        **dict.fromkeys(("deletion_grace", "retry_interval"), setup.grace),
        **dict.fromkeys(
            ("stuck_build_after", "hung_deletion_after", "stray_allocation_after"),
            setup.stuck_after,
        ),
    }
    ini = configparser.ConfigParser(interpolation=None)
    ini.read(layout.FAIRHOP_CONF)
    ini.read_dict({"fairhop": {**seconds, "unclaimed_projects": ",".join(projects)}})
    with conf.open("w") as file:
        ini.write(file)
