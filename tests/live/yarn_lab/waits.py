"""Scenes in which one known limit holds an application. Each has a queue of its own."""

import contextlib
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from fairhop.containment import file
from fairhop.formats import files
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from tests.live.processes import wait_for
from tests.live.yarn_lab import lab, layout
from tests.live.yarn_lab.client import Client
from tests.live.yarn_lab.config import WITH_JAR, Setup
from yarn_policies.conf.scheduling import DEFAULT_CALCULATOR

_PATIENCE = 60
_HEARTBEATS = 1.2  # Seconds. No API tells of a heartbeat, and each node sends two in this time.
_XML = {"Content-Type": "application/xml"}
_WHOLE = layout.NODE_MEMORY

# A queue's capacity, and its other settings.
_QUEUES = {
    "default": (25, {"user-limit-factor": 10, "accessible-node-labels.ssd.capacity": 100}),
    "masters": (10, {"maximum-capacity": 20, "maximum-am-resource-percent": 0.2}),
    "outside": (10, {"maximum-capacity": 20, "maximum-am-resource-percent": 0.2}),
    "peruser": (10, {"user-limit-factor": 1, "maximum-am-resource-percent": 0.2}),
    "limited": (10, {"user-limit-factor": 1}),
    "split": (5, {"minimum-user-limit-percent": 50}),
    "capped": (5, {"maximum-capacity": 10}),
    "teams": (5, {"maximum-capacity": 12.5}),
    "serial": (5, {"max-parallel-apps": 1}),
    "both": (5, {"maximum-capacity": 12.5, "user-limit-factor": 2}),
    "plain": (5, {"accessible-node-labels.ssd.maximum-capacity": 0}),
    "closed": (5, {"state": "STOPPED"}),
}
_CAPACITY = {
    "root.queues": ",".join(_QUEUES),
    "root.acl_submit_applications": "*",
    "root.accessible-node-labels.ssd.capacity": 100,
    "root.teams.etl.user-limit-factor": 10,
    "root.teams.small.user-limit-factor": 10,
    "user.erin.max-parallel-apps": 1,
    **{
        f"root.{name}.{key}": value
        for name, (capacity, more) in _QUEUES.items()
        for key, value in ({"capacity": capacity, "user-limit-factor": 10} | more).items()
    },
}
_FAIR = """<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queue name="root">
    <aclAdministerApps> </aclAdministerApps>
    <queue name="default"/>
    <queue name="masters">
      <maxResources>10240 mb, 10 vcores</maxResources><maxAMShare>0.2</maxAMShare>
    </queue>
    <queue name="capped"><maxResources>4096 mb, 8 vcores</maxResources></queue>
    <queue name="teams">
      <maxResources>6144 mb, 8 vcores</maxResources>
      <queue name="etl"/><queue name="small"/>
    </queue>
    <queue name="serial"><maxRunningApps>1</maxRunningApps></queue>
    <queue name="batch">
      <maxRunningApps>2</maxRunningApps>
      <queue name="day"/><queue name="night"/>
    </queue>
    <queue name="both">
      <maxRunningApps>1</maxRunningApps><maxResources>4096 mb, 8 vcores</maxResources>
    </queue>
  </queue>
  <user name="erin"><maxRunningApps>1</maxRunningApps></user>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/><rule name="default"/>
  </queuePlacementPolicy>
</allocations>
"""
# The same limits, as amounts of the lab's 48 GB.
_ABSOLUTE = {
    "root.queues": "default,masters,limited,capped,teams",
    **{
        f"root.{name}.{setting}": f"[memory={gb * 1024},vcores={gb}]"
        for name, sizes in {
            "default": (20, 48),
            "masters": (4, 9),
            "limited": (4, 48),
            "capped": (2, 4),
            "teams": (2, 6),
            "teams.etl": (1, 6),
            "teams.small": (1, 6),
        }.items()
        for setting, gb in zip(("capacity", "maximum-capacity"), sizes, strict=True)
    },
}
SETUPS = {
    "capacity": Setup(properties=WITH_JAR | {"yarn.node-labels.enabled": True}, capacity=_CAPACITY),
    "fair": Setup("fair", properties=WITH_JAR, allocations=_FAIR),
    "memory-only": Setup(capacity=_CAPACITY | {"resource-calculator": DEFAULT_CALCULATOR}),
    "absolute": Setup(
        capacity={k: v for k, v in _CAPACITY.items() if "labels" not in k} | _ABSOLUTE
    ),
}


@dataclass
class Wait:
    """An application, and the truth about it, which comes from how the scene was built."""

    app: str
    cause: str
    holders: list[str] = field(default_factory=list)
    then: list[str] = field(default_factory=list)  # The causes that would hold it next.
    repair: Callable[[], None] | None = None  # Does what a step asks for in words.


class Stage:
    """Submits and holds on an empty lab. `undo` takes what must be put back after a scene."""

    def __init__(self, masters, undo):
        self.masters, self.undo, self.admin = masters, undo, Client("rm1")
        self._playing = {}

    def containers(self, app):
        return self.admin.application(app)["runningContainers"]

    def has_started(self, app):
        """Its master, if we play it, first sends a heartbeat: the jar acts only on those."""
        if app in self._playing:
            self._playing[app].call()
        return self.containers(app) > 0

    def until(self, condition, what):
        return wait_for(condition, what, timeout=_PATIENCE)

    def let_every_node_report(self):
        """Gives the scheduler time to serve what it can. On a slow machine, that proves less."""
        time.sleep(_HEARTBEATS)

    def accepted(self, user, queue="default", memory=1024):
        app = Client("rm1", user).submit(f"{user}'s job", f"root.{queue}", memory)
        self.until(lambda: self.admin.state(app) in ("ACCEPTED", "FAILED"), "its acceptance")
        return app

    def launched(self, user, queue="default", memory=1024):
        app = self.accepted(user, queue, memory)
        self.until(lambda: self.containers(app) == 1, "its ApplicationMaster")
        return app

    def running(self, user, *nodes, queue="default", gets=None, **ask):
        """An unmanaged application that asks for containers, and `gets` so many, or else all."""
        master = self.masters.start(user, queue=f"root.{queue}").ask(*nodes or "*", **ask)
        app, self._playing[master.app] = master.app, master
        given = len(nodes or "*") * ask.get("count", 1) if gets is None else gets

        def has_them():
            if layout.RULES.exists():  # Just after a start, the jar gives none until it is asked.
                master.call()
            return self.containers(app) == given

        self.until(has_them, f"{given} containers")
        return app

    def label(self, label, *nodes):
        with contextlib.suppress(OSError):  # An earlier scene has added the label.
            self.admin.label([], label)
        for node in nodes:
            self.admin.call("POST", f"/nodes/{_id(node)}/replace-labels", params={"labels": label})
        for node in layout.NODES:
            self.undo.callback(self.admin.call, "POST", f"/nodes/{_id(node)}/replace-labels")

    def resize(self, memory):
        size = f"<memory>{memory}</memory><vCores>{layout.NODE_VCORES}</vCores>"
        body = (
            f"<resourceOption><resource>{size}</resource>"
            "<overCommitTimeout>-1</overCommitTimeout></resourceOption>"
        )
        for node in layout.NODES:
            self.admin.call("POST", f"/nodes/{_id(node)}/resource", data=body, headers=_XML)

        def sizes():
            return {node["totalResource"]["memory"] for node in self.admin.nodes()}

        self.until(lambda: sizes() == {memory}, "the nodes' new size")

    def confine(self, user, mode):
        """Confines a user to one node, and gives that node."""
        policy = Policy("the lab's salt", (Rule(user, mode, Size("1"), enforce=True),))
        self.undo.callback(self._apply, Policy("the lab's salt"))
        self._apply(policy)
        (host,) = Shards(policy, {"": layout.NODES.values()}).allowed(user)
        return next(node for node, its in layout.NODES.items() if its == host)

    def _apply(self, policy):
        files.write_atomically(layout.RULES, file.dumps(policy))
        digest = file.load(layout.RULES).digest
        self.until(lambda: self.admin.jar()["Digest"] == digest, "the jar to load its rules")


def _id(node):
    return f"{layout.NODES[node]}:{layout.NODE_PORTS['address']}"


SCENES = {name: {} for name in SETUPS}


@contextlib.contextmanager
def staged(masters, scheduler, name):
    """Builds a scene on a lab that has the scheduler's Setup. Gives its Stage and its Wait."""
    lab.clear()
    with contextlib.ExitStack() as undo:
        stage = Stage(masters, undo)
        yield stage, SCENES[scheduler][name](stage)


def _under(*schedulers):
    def register(build):
        for scheduler in schedulers or ("capacity", "fair"):
            SCENES[scheduler][build.__name__] = build
        return build

    return register


@_under(*SETUPS)
def am_share(stage):
    holders = [stage.launched(user, "masters") for user in ("alice", "bob")]
    stage.accepted("carol", "masters")  # It is ahead, and takes the first room that is made.
    return Wait(stage.accepted("dave", "masters"), "am-share", holders)


@_under("capacity", "memory-only")
def user_am_share(stage):
    stage.launched("bob", "peruser")
    hers = stage.launched("alice", "peruser")
    return Wait(stage.accepted("alice", "peruser"), "user-am-share", [hers])


@_under("capacity")
def am_share_for_an_unmanaged_master(stage):
    holders = [stage.running("bob", queue="outside"), stage.launched("carol", "outside")]
    return Wait(stage.running("alice", queue="outside", gets=0), "am-share", holders)


@_under("capacity", "memory-only", "absolute")
def user_limit(stage):
    stage.running("bob", queue="limited")
    hers = stage.running("alice", queue="limited", count=3, memory=2048)
    return Wait(stage.running("alice", queue="limited", gets=0), "user-limit", [hers])


@_under("capacity")
def user_limit_beside_another_user(stage):
    stage.running("carol", "nm1", memory=_WHOLE)
    hers = stage.running("alice", queue="split", count=4)
    stage.running("bob", "nm1", queue="split", gets=0)  # He stays an active user.
    return Wait(stage.running("alice", queue="split", gets=0), "user-limit", [hers])


@_under(*SETUPS)
def queue_maximum(stage):
    stage.running("carol")
    his = stage.running("bob", queue="capped", count=2, memory=2048)
    return Wait(stage.running("alice", queue="capped", gets=0, memory=2048), "queue-maximum", [his])


@_under(*SETUPS)
def parent_maximum(stage):
    his = stage.running("bob", queue="teams.etl", count=3, memory=2048)
    return Wait(stage.accepted("alice", "teams.small"), "queue-maximum", [his])


@_under()
def queue_applications(stage):
    his = stage.launched("bob", "serial")
    stage.accepted("carol", "serial")
    return Wait(stage.accepted("alice", "serial"), "queue-max-apps", [his])


@_under("fair")
def parent_applications(stage):
    holders = [stage.running("bob", queue="batch.day"), stage.launched("carol", "batch.day")]
    return Wait(stage.running("alice", queue="batch.night", gets=0), "queue-max-apps", holders)


@_under()
def user_applications(stage):
    stage.launched("bob")
    hers = stage.launched("erin", "teams.etl")
    return Wait(stage.accepted("erin"), "user-max-apps", [hers])


@_under("capacity")
def maximum_and_then_user_limit(stage):
    hers = stage.running("alice", queue="both", count=3, memory=2048)
    waiting = stage.running("alice", queue="both", gets=0)
    return Wait(waiting, "queue-maximum", [hers], then=["user-limit"])


@_under("fair")
def applications_and_then_maximum(stage):
    his = stage.running("bob", queue="both", count=2, memory=2048)
    return Wait(stage.accepted("alice", "both"), "queue-max-apps", [his], then=["queue-maximum"])


@_under("capacity")
def label_without_nodes(stage):
    stage.label("ssd")
    return Wait(stage.running("alice", label="ssd", gets=0), "label-no-nodes")


@_under("capacity")
def label_without_capacity(stage):
    stage.label("ssd", "nm6")
    return Wait(stage.running("alice", queue="plain", label="ssd", gets=0), "label-no-capacity")


@_under("capacity")
def label_that_another_queue_has(stage):
    stage.label("ssd", "nm6")
    return Wait(stage.running("alice", queue="capped", label="ssd", gets=0), "label-no-capacity")


@_under("capacity")
def label_that_no_queue_has(stage):
    stage.label("new", "nm6")
    return Wait(stage.running("alice", queue="teams.etl", label="new", gets=0), "label-no-capacity")


@_under()
def container_size(stage):
    stage.running("bob", *layout.NODES, memory=2048)
    app = stage.running("alice", memory=_WHOLE, gets=0)
    stage.undo.callback(stage.resize, _WHOLE)
    stage.resize(_WHOLE - 1024)
    return Wait(app, "container-size")


@_under()
def fragmentation(stage):
    large = stage.running("bob", *list(layout.NODES)[1:], memory=6144)
    small = stage.running("carol", "nm1", memory=5120)
    return Wait(stage.running("alice", memory=4096, gets=0), "fragmentation", [large, small])


@_under()
def locality(stage):
    stage.running("carol", "nm1")
    his = stage.running("bob", "nm2", memory=_WHOLE)
    return Wait(stage.running("alice", "nm2", gets=0), "locality", [his])


@_under()
def cluster_full(stage):
    large = stage.running("bob", count=5, memory=_WHOLE)
    small = stage.running("carol", memory=_WHOLE)
    return Wait(stage.running("alice", gets=0), "cluster-full", [large, small])


@_under()
def cluster_full_for_a_master(stage):
    his = stage.running("bob", count=6, memory=_WHOLE)
    return Wait(stage.accepted("alice", "teams.etl"), "cluster-full", [his])


@_under()
def quarantine(stage):
    hers = stage.running("mallory", stage.confine("mallory", Mode.QUARANTINE), memory=_WHOLE)
    return Wait(stage.running("mallory", gets=0), "quarantine", [hers])


@_under()
def quarantine_of_another_user(stage):
    cell = stage.confine("mallory", Mode.QUARANTINE)
    his = stage.running("bob", *(layout.NODES.keys() - {cell}), memory=_WHOLE)
    return Wait(stage.running("alice", gets=0), "quarantine", [his])


@_under()
def cap(stage):
    his = stage.running("bob", stage.confine("mallory", Mode.CAP), memory=_WHOLE)
    return Wait(stage.running("mallory", gets=0), "cap", [his])


@_under("capacity")
def stopped_queue(stage):
    return Wait(stage.accepted("alice", "closed"), "queue-stopped")


@_under()
def unregistered(stage):
    return Wait(stage.launched("alice"), "am-not-registered")


@_under()
def satisfied(stage):
    return Wait(stage.running("alice", count=2), "none")


@_under()
def unhealthy_node(stage):
    def repair():
        lab.processes.stop("nm3", sig=signal.SIGKILL)
        lab.start("nm3")

    full_disk = {"yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb": 2**30}
    stage.undo.enter_context(lab.node_with("nm3", full_disk))
    stage.until(lambda: stage.admin.get("/metrics")["clusterMetrics"]["unhealthyNodes"], "nm3")
    his = stage.running("bob", count=5, memory=_WHOLE)
    return Wait(stage.running("alice", gets=0), "unhealthy-nodes", [his], repair=repair)
