"""The fixed scene that the recordings show."""

from tests.live.yarn_lab import lab, layout, load
from tests.live.yarn_lab.client import Client


def build(setup):
    """Returns each application's id, by its name."""
    manager = lab.active()
    admin = Client(manager)
    killed = Client(manager, "carol").submit("killed")
    load.wait_for_containers(killed, 1)
    admin.kill(killed)
    lab.processes.wait_for(lambda: admin.state(killed) == "KILLED", "a kill")
    waiting = Client(manager, "bob").submit("waiting")
    load.wait_for_containers(waiting, 1)
    # Capacity knows a queue only by its last name on Hadoop 2.
    etl = "root.teams.etl" if setup.scheduler == "fair" else "etl"
    packed = load.hold("alice", ["nm1"] * 4, name="packed", queue=etl)
    spread = load.hold("mallory", list(layout.NODES), name="spread", command=load.busy(90))

    def is_measured():
        use = (node["resourceUtilization"]["containersCPUUsage"] for node in admin.nodes())
        return all(use) and admin.application(spread)["elapsedTime"] > 12_000

    lab.processes.wait_for(is_measured, "every node to report its load")
    return {"spread": spread, "packed": packed, "waiting": waiting, "killed": killed}
