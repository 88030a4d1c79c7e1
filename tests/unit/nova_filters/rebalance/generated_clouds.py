"""Makes, from a seed, a crowded model cloud with a random share of the rules that bind a move.

A server may break a rule where it is, as after an operator's change, but only a rule that the APIs
show. Of its image, and of its zone before microversion 2.100, the planner can only assume that they
suit its host. Before 2.100 no server has a hint or asks for a version of the hypervisor: nothing
would show that, and the plan says that Nova may refuse a move.
"""

import math
import random

from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from fairhop.policy.trust import Fault, Trial
from sim_harness.fakes.cloud import FakeApi, FakeCloud
from tests.samples import NOW

REGIONS = ("east", "west")
RACKS = {f"{r}-{n}": [f"{r}-{n}-{h:02}" for h in range(10)] for r in REGIONS for n in (1, 2)}
TOPOLOGY = {
    "version": 1,
    "regions": {
        region: {
            "racks": {
                rack: {"hosts": hosts, "storage": [f"{rack}-store"]}
                for rack, hosts in RACKS.items()
                if rack.startswith(region)
            }
        }
        for region in REGIONS
    },
    "links": [list(REGIONS)],
}
VOLUME_PLACES = [f"@{rack}={rack}-store" for rack in RACKS]
# By name: vCPUs, MiB of memory and GiB of disk.
FLAVORS = {"tiny": (1, 1024, 5), "small": (1, 2048, 10), "wide": (4, 2048, 5), "big": (2, 4096, 30)}
OPTIONAL_TRAITS = ("CUSTOM_GOLD", "CUSTOM_LICENSED", "STORAGE_DISK_SSD", "HW_CPU_X86_AVX2")
# By key of an aggregate: its values, and what a flavor may ask of them.
AGGREGATE_SPECS = {
    "tier": (
        ["gold", "silver", "gold, silver", "gold plus"],
        ["gold", "<or> gold <or> silver", "s!= gold", "<in> gol", "<all-in> gold plus", "s>= h"],
    ),
    "speed": (["1", "10", "25,40"], [">= 10", "<= 10", "= 25", "== 10.0", "!= 1", "10"]),
}
_LARGE_EVERY = 100  # Such a cloud is too large for the solver, and gets the greedy pass alone.


class Case:
    """A cloud, its settings, and what the operator asks of the planner."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._is_large = seed % _LARGE_EVERY == _LARGE_EVERY - 1
        self.cloud = FakeCloud(NOW, seed)
        self.api = FakeApi(self.cloud)
        self.api.shows_hints = self._chance(0.8)
        self.projects = [self.cloud.add_project(name) for name in "abc"]
        self.boot_volumes = {}  # By server.
        self._add_hosts()
        self._add_traits()
        self._add_zones()
        self._add_aggregates()
        self._add_shared_disk()
        self._add_servers()
        self._add_groups()
        self._add_history()
        self._add_containment()
        self._choose_request()

    def _chance(self, probability):
        return self._random.random() < probability

    def _has_rule(self):
        """With every rule in one cloud nothing could move, and each would hide the others."""
        return self._chance(0.04 if self._is_large else 0.14)

    def _some(self, items):
        return self._random.sample(list(items), self._random.randint(1, -(-len(items) // 2)))

    def _add_hosts(self):
        pick = self._random.choice
        names = [name for hosts in RACKS.values() for name in hosts]
        for name in self._random.sample(names, 32 if self._is_large else pick([4, 5, 6, 7])):
            self.cloud.add_host(name).provider.inventories = {
                "VCPU": (pick([3, 4, 8]), pick([0, 0, 1]), pick([1.5, 2.0, 4.0])),
                "MEMORY_MB": (pick([3584, 8192, 12288]), pick([0, 512]), pick([0.9, 1.0, 1.5])),
                "DISK_GB": (pick([28, 100, 200]), pick([0, 5]), pick([1.0, 1.3])),
            }
        self.hosts = list(self.cloud.hosts.values())
        for field, usual, others in [
            ("cell", "cell1", ["cell2", "cell2", "cell3"]),
            ("version", 8_000_000, [7_002_000, 9_001_000, 9_001_000]),
            ("cpu_features", ("aes",), [(), ("aes", "avx2"), ("avx2",)]),
            ("hypervisor_type", "QEMU", ["VMware vCenter Server"]),
        ]:
            unusual = self._some(self.hosts) if self._has_rule() else []
            for host in self.hosts:
                setattr(host, field, pick(others) if host in unusual else usual)
        if self._has_rule():
            (host := pick(self.hosts)).enabled = False
            host.provider.traits.add("COMPUTE_STATUS_DISABLED")
        if self._has_rule():
            self.cloud.stop_host(pick(self.hosts))

    def _add_traits(self):
        self._traits = [trait for trait in OPTIONAL_TRAITS if self._has_rule()]
        for host in self.hosts:
            host.provider.traits |= {"OWNER_NOVA", "COMPUTE_IMAGE_TYPE_RAW"}
        standard = ("COMPUTE_IMAGE_TYPE_QCOW2", "COMPUTE_STORAGE_BUS_SCSI")
        for trait in (*self._traits, *(each for each in standard if self._has_rule())):
            without = self._some(self.hosts)
            for host in (each for each in self.hosts if each not in without):
                host.provider.traits.add(trait)

    def _aggregate(self, metadata, hosts=None):
        names = [host.name for host in (self._some(self.hosts) if hosts is None else hosts)]
        self.cloud.add_aggregate(f"aggregate-{len(self.cloud.aggregates)}", names, **metadata)

    def _add_zones(self):
        if self._chance(0.25):
            for host in self.hosts:
                host.zone = self._random.choice(["az1", "az1", "az2", "az2", "nova"])
            for zone in ("az1", "az2"):
                members = [host for host in self.hosts if host.zone == zone]
                self._aggregate({"availability_zone": zone}, members)

    def _add_aggregates(self):
        pick, ids = self._random.choice, [project.id for project in self.projects]
        self._spec_keys = [key for key in AGGREGATE_SPECS if self._has_rule()]
        choices = {key: AGGREGATE_SPECS[key][0] for key in self._spec_keys}
        for key, values in {
            "filter_tenant_id": [ids[0], ids[1], f"{ids[0]}, {ids[1]}"],
            "instance_type": ["tiny,small", "small, big, wide", "tiny"],
            "os_type": ["linux", "windows", "linux,windows"],
            "max_instances_per_host": ["1", "2", "3", "4", "many"],
        }.items():
            is_unseen = key == "os_type" and not self.api.shows_hints and self._chance(0.4)
            choices |= {key: values} if is_unseen or self._has_rule() else {}
        for key, values in choices.items():
            for _ in range(pick([1, 2, 2])):
                suffix = pick(["", "2"]) if key == "filter_tenant_id" else ""
                self._aggregate({key + suffix: pick(values)})
        if self._chance(0.03):
            self._aggregate({"filter_tenant_id": ids[2]}, [])
        for trait in (each for each in self._traits if self._chance(0.4)):
            having = [host for host in self.hosts if trait in host.provider.traits]
            self._aggregate({f"trait:{trait}": "required"}, self._some(having))

    def _add_shared_disk(self):
        self._pool = None
        if self._chance(0.1):
            self._aggregate({"fairhop:disk": "shared"}, self.hosts[1:])
            for host in self.hosts[1:]:  # As on Ceph, each reports the whole pool.
                host.provider.inventories["DISK_GB"] = (60, 0, 1.0)
        elif self._chance(0.1):
            disk = {"DISK_GB": (self._random.choice([25, 40, 80]) * len(self.hosts), 0, 1.0)}
            self._pool = self.cloud.add_provider("nfs", disk, shared=True)
            self._pool.aggregates.add("nfs")
            for host in self.hosts[1:]:
                host.provider.aggregates.add("nfs")
                del host.provider.inventories["DISK_GB"]

    def _add_servers(self):
        self._has_limits = self._chance(0.3)
        self._has_capabilities = len({h.version for h in self.hosts}) > 1 and self._chance(0.6)
        for host in self.hosts:
            for _ in range(self._random.choice([1, 3, 4, 5, 6]) + 3 * self._is_large):
                self._boot(host)
            if self._chance(0.08):  # The operator lowers a ratio, which may overcommit the host.
                resource = self._random.choice(sorted(host.provider.inventories))
                total, reserved, ratio = host.provider.inventories[resource]
                host.provider.inventories[resource] = (total, reserved, ratio / 2)

    def _boot(self, host):
        cloud, pick = self.cloud, self._random.choice
        flavor, from_volume = pick(["tiny", *FLAVORS]), self._chance(0.25)
        vcpus, memory_mb, disk_gb = FLAVORS[flavor]
        disk = host.provider if "DISK_GB" in host.provider.inventories else self._pool
        needs = [(host.provider, "VCPU", vcpus), (host.provider, "MEMORY_MB", memory_mb)]
        needs += [] if from_volume else [(disk, "DISK_GB", disk_gb)]
        if any(provider.free(resource) < amount for provider, resource, amount in needs):
            return
        server = cloud.boot(f"s{len(cloud.servers)}", pick(self.projects), host, *FLAVORS[flavor])
        server.flavor = flavor
        if from_volume or disk is self._pool:
            del host.provider.consumers[server.id]["DISK_GB"]
        if disk is self._pool and not from_volume:
            cloud.allocate(server.id, server.project, disk, {"DISK_GB": disk_gb})
        self._add_image(server, from_volume)
        self._add_data(server)
        self._add_demands(server)
        if self._chance(0.5) and host.zone != "nova":
            has_drifted = self.api.shows_hints and self._chance(0.1)
            server.pinned_zone = pick(["az1", "az2"]) if has_drifted else host.zone
        if self._chance(0.25):
            states = [{"vm_state": each} for each in ("paused", "suspended", "error")]
            states += [{"vm_state": "stopped"}] * 4
            states += [{"locked": True}, {"tags": ["fairhop:keep"]}, {"task_state": "rebooting"}]
            vars(server).update(pick(states))

    def _image_for(self, host):
        """Return the properties of an image that can boot on the host."""
        traits, systems = host.provider.traits, ["linux", "windows"]
        said = [
            a["metadata"].get("os_type") for a in self.cloud.aggregates if host.name in a["hosts"]
        ]
        systems = [each for each in systems if each in ",".join(filter(None, said))] or systems
        possible = {f"trait:{each}": "required" for each in self._traits if each in traits}
        possible["os_type"] = self._random.choice(systems)
        possible |= {"img_hv_type": "qemu"} if host.hypervisor_type == "QEMU" else {}
        possible |= {"hw_disk_bus": "scsi"} if "COMPUTE_STORAGE_BUS_SCSI" in traits else {}
        possible |= {"disk_format": "qcow2"} if "COMPUTE_IMAGE_TYPE_QCOW2" in traits else {}
        image = {key: value for key, value in possible.items() if self._chance(0.5)}
        if self._has_capabilities and self.api.shows_hints and self._chance(0.4):
            # Nova tests the version only of an image that also names an architecture or the like.
            older = f"<{host.version // 10**6 + 1}.0"
            image |= {"hw_vm_mode": "hvm", "img_hv_requested_version": older}
        return image

    def _add_image(self, server, from_volume):
        server.image_properties = self._image_for(server.host)
        if from_volume:
            self.boot_volumes[server.id] = self._add_volume(server, server.image_properties)
        else:
            server.image = self.cloud.new_id()
            if self._chance(0.85):  # Or else it has since been deleted.
                self.cloud.images[server.image] = server.image_properties

    def _add_volume(self, server, image_properties):
        backend = f"cinder@{self._random.choice(list(RACKS))}#pool"
        volume = self.cloud.add_volume(backend, server, self._random.choice([10, 100]))
        self.cloud.volumes[volume]["volume_image_metadata"] = image_properties
        return volume

    def _add_data(self, server):
        pick, places = self._random.choice, [*RACKS, *REGIONS, "east-1=3,west-2=1"]
        for _ in range(pick([0, 0, 1] if server.id in self.boot_volumes else [0, 1, 1, 2])):
            self._add_volume(server, self._image_for(pick(self.hosts)) if self._chance(0.5) else {})
        if self._chance(0.2):
            server.extra_specs["fairhop:data_location"] = pick(places)
        if self._chance(0.2) and self.api.shows_hints:
            server.hints["data_location"] = [pick(places)]

    def _add_demands(self, server):
        pick, specs, host = self._random.choice, server.extra_specs, server.host
        for trait in (each for each in self._traits if self._chance(0.35)):
            suits = (trait in host.provider.traits) != self._chance(0.1)
            specs[f"trait:{trait}"] = "required" if suits else "forbidden"
        for key in (each for each in self._spec_keys if self._chance(0.4)):
            scope = pick(["", "aggregate_instance_extra_specs:"])
            specs[scope + key] = pick(AGGREGATE_SPECS[key][1])
        if self._has_capabilities and self._chance(0.25):
            specs["capabilities:hypervisor_version"] = f"<= {host.version}"
        if self._chance(0.02):
            specs["pci_passthrough:alias"] = "gpu:1"
        limits = {"max_hops": ["1", "2", "4"], "security_demand": ["0.5", "0.7", "0.85"]}
        for name, values in limits.items() if self._has_limits else ():
            if self._chance(0.3):
                specs[f"fairhop:{name}"] = pick(values)
            if self._chance(0.3) and self.api.shows_hints:
                server.hints[name] = [pick(values)]

    def _add_groups(self):
        pick, servers = self._random.choice, list(self.cloud.servers.values())
        free = self._random.sample(servers, len(servers))
        for number in range(pick([0, 0, 1, 2]) + 8 * self._is_large):
            policy = pick(
                ["affinity", "soft-affinity", "soft-anti-affinity", *["anti-affinity"] * 3]
            )
            limit = pick([None, None, 2]) if policy == "anti-affinity" else None
            size = pick([2, 3, 4]) * (limit or 1)
            self.cloud.add_group(f"group-{number}", policy, free[:size], limit)
            del free[:size]
        if self.api.shows_hints and len(servers) > 2 and self._chance(0.25):
            for server in self._some(servers):
                others = self._random.sample([s.id for s in servers if s is not server], 2)
                server.hints[pick(["same_host", "different_host", "different_host"])] = others

    def _add_history(self):
        """Give the hosts records of different lengths, and so different trust."""
        self.trials, self.failing = None, set()
        if self._has_limits or self._chance(0.3):
            self.failing = {self.hosts[-1].name} if self._chance(0.6) else set()
            counts = [20, *(self._random.choice([0, 2, 20]) for _ in self.hosts[2:]), 20]
            self.trials = [
                Trial(
                    host.name,
                    NOW.timestamp(),
                    f"{host.name}-{n}",
                    Fault.HOST if host.name in self.failing else None,
                )
                for host, count in zip(self.hosts, counts, strict=True)
                for n in range(count)
            ]

    def _add_containment(self):
        pick, (first, second, third) = self._random.choice, (p.id for p in self.projects)
        named = (pick(self.hosts).name,) if self._chance(0.5) else ()
        rules = [
            Rule(first, Mode.QUARANTINE, Size(pick(["1", "2", "30%"])), named, self._chance(0.9)),
            Rule(pick([second, EVERYONE]), Mode.CAP, Size(pick(["2", "60%"])), (), True),
        ]
        exempt = {pick(list(Mode)): frozenset([third])} if self._chance(0.3) else {}
        has_cells = len({host.cell for host in self.hosts}) > 1  # Then a rule has substitutes.
        rules = [each for each in rules if self._has_rule() or (has_cells and self._chance(0.5))]
        self.policy = Policy("s" * 32, tuple(rules), exempt)

    def _choose_request(self):
        pick = self._random.choice
        self.goals = [goal for goal in ("locality", "containment", "trust") if self._chance(0.85)]
        self.drain, self.drained = [], set()
        if self._chance(0.3) or not self.goals:
            host = pick(self.hosts).name
            place = pick([host, host, host.rpartition("-")[0]])
            self.drain, self.drained = [place], set(RACKS.get(place, [host]))
        self.cold, self.max_moves = self._chance(0.5), pick([1, 2, 4, *[math.inf] * 6])
        self.scheduler_options = {"volume_places": VOLUME_PLACES}
        if self._has_limits and self._chance(0.3):
            self.scheduler_options |= pick([{"max_hops": 4}, {"security_demand": 0.6}])

    def move(self, server, target):
        """Put a server on another host, as a finished migration does."""
        cloud = self.cloud
        server, target = cloud.servers[server], cloud.hosts[target]
        source, server.host = server.host, target
        cloud.allocations[server.id].providers.remove(source.provider)
        held = source.provider.consumers.pop(server.id)
        cloud.allocate(server.id, server.project, target.provider, held)
        source.guests.remove(server.id)
        target.guests.add(server.id)
