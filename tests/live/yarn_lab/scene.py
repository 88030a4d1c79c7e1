"""The fixed scene that the recordings show."""

from tests.live.yarn_lab import lab, layout, load
from tests.live.yarn_lab.client import Client, node_containers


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
    # FIFO pays no heed to the hosts that were asked for.
    busy = [
        host
        for node, host in layout.NODES.items()
        if any(each["user"] == "mallory" for each in node_containers(node))
    ]

    def is_measured():
        use = {n["nodeHostName"]: n["resourceUtilization"] for n in admin.nodes()}
        is_seen = all(use[host]["containersCPUUsage"] for host in busy)
        return is_seen and admin.application(spread)["elapsedTime"] > 12_000

    lab.processes.wait_for(is_measured, "the busy nodes to report their load")
    return {"spread": spread, "packed": packed, "waiting": waiting, "killed": killed}
