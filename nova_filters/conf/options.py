"""The OpenStack options in group [fairhop]."""

from collections.abc import Iterable
from typing import Any

from oslo_config import cfg, types

from fairhop.conf.options import (
    CONTAINMENT_FILE,
    FACTS_OPTIONS,
    STORE,
    Parsed,
    duration_option,
    weights_option,
)
from fairhop.formats.words import quoted
from fairhop.policy.data_location import DataMap
from fairhop.policy.trust import parse_demand
from nova_filters.conf.label_selector import parse_selector

MAX_MULTIPLIER = 1e12  # Past any sane value, and short of overflowing a score.


class _PlaceRule(types.ConfigType):  # type: ignore[type-arg]
    """The option type of one KEY=PLACE rule."""

    def __call__(self, value: Any) -> str:
        key, _, place = (part.strip() for part in str(value).rpartition("="))
        if not (key and place):
            raise ValueError(f"{quoted(str(value))} is not KEY=PLACE")
        return f"{key}={place}"

    def _formatter(self, value: Any) -> str:
        return str(value)


def data_map(data_places: Iterable[str], volume_places: Iterable[str]) -> DataMap:
    """Return the DataMap for the values of the options data_places and volume_places."""

    def pairs(rules: Iterable[str]) -> list[tuple[str, str]]:
        return [(key, place) for key, _, place in (rule.rpartition("=") for rule in rules)]

    return DataMap(pairs(data_places), pairs(volume_places))


# Both Nova's and Cinder's weighers read these.
CINDER_OPTIONS = [
    cfg.StrOpt(
        "topology_file",
        mutable=True,
        help="The file that describes the network. Without one, distance is not weighed.",
    ),
    cfg.FloatOpt(
        "location_weight_multiplier",
        # Stock weighers that judge resources are worth 1 each: 8 at most in Nova, 5 in Cinder.
        default=10.0,
        mutable=True,
        help="What one hop from the data costs a host or a back end, on the scale of the "
        "scheduler's other multipliers. 0 turns the weigher off, and a negative value prefers "
        "distant ones. In Nova, aggregate metadata of the same name overrides it.",
    ),
    cfg.BoolOpt(
        "location_hint_may_name_host",
        default=False,
        mutable=True,
        help="Let a tenant's data_location hint aim at one machine. Otherwise it aims at that "
        "machine's rack, so that a tenant cannot choose whose host to share.",
    ),
    cfg.BoolOpt(
        "location_shadow_mode",
        default=False,
        mutable=True,
        help="Log the nearest hosts or back ends, and change no placement.",
    ),
    cfg.ListOpt(
        "data_places",
        item_type=_PlaceRule("rule"),
        default=[],
        mutable=True,
        help="Where addresses and URLs are, as KEY=PLACE. A key is a subnet, a host name, a "
        "pattern such as *.east.example.com, or the start of a URL such as s3://logs.",
    ),
    cfg.ListOpt(
        "volume_places",
        item_type=_PlaceRule("rule"),
        default=[],
        mutable=True,
        help="Where Cinder's back ends keep their data, as KEY=PLACE. A key is host@backend#pool, "
        "host@backend, @backend or host. A volume that matches no rule is ignored.",
    ),
    duration_option(
        "lookup_timeout",
        "2s",
        "How long a scheduler plugin waits for another service before it goes on without it.",
        mutable=True,
    ),
]
_PLUGIN_OPTIONS = [
    *CINDER_OPTIONS,
    cfg.IntOpt(
        "max_hops",
        min=0,
        mutable=True,
        help="MaxHopsFilter's limit for flavors that have no fairhop:max_hops. Default: none.",
    ),
    cfg.BoolOpt(
        "fair_share_enforce",
        default=False,
        mutable=True,
        help="Let FairShareFilter refuse a boot. Otherwise it only logs that it would.",
    ),
    cfg.Opt(
        "security_demand",
        type=Parsed("demand", parse_demand),
        default="0",
        mutable=True,
        help="The least trust, from 0 to 1, that a host needs for a flavor that has no "
        "fairhop:security_demand.",
    ),
    cfg.FloatOpt(
        "trust_weight_multiplier",
        default=100.0,
        mutable=True,
        help="TrustWeigher charges a host this much times the shortfall of its trust, so by "
        "default 0.1 costs as much as a hop. Aggregate metadata of the same name overrides it.",
    ),
]
SCHEDULER_OPTIONS = [*_PLUGIN_OPTIONS, *FACTS_OPTIONS, CONTAINMENT_FILE]

_SHARE_OPTIONS = [
    weights_option(
        "fair_share_weights",
        "The weights of the fair shares, such as research:3,web:2, by a project's name or id, or "
        "a domain's id. Others have 1. A project named here keeps its share even while it is idle.",
    ),
    cfg.BoolOpt(
        "fair_share_hierarchy",
        default=False,
        help="Share among domains first, and then down their trees of projects.",
    ),
    cfg.ListOpt(
        "fair_share_exempt",
        default=[],
        help="Names or ids of projects that FairShareFilter never refuses. It never refuses "
        "service_projects either.",
    ),
    cfg.ListOpt(
        "containment_aggregates",
        default=["*"],
        help="Names or patterns of the aggregates that set hosts apart, so that a contained "
        "project keeps a host in each. Leave out those that no boot asks for, such as racks.",
    ),
    duration_option(
        "unmet_demand_window", "1h", "For how long a boot that found no host counts as demand."
    ),
]

_AUDIT_OPTIONS = [
    cfg.IntOpt(
        "far_hops",
        default=2,
        min=1,
        help="Report a server that would be at least this many hops nearer its volumes on "
        "another host.",
    ),
    cfg.FloatOpt(
        "api_rate_limit",
        default=50,
        min=0.1,
        help="The most calls a second that fairhop makes to any one OpenStack service.",
    ),
    cfg.IntOpt(
        "reread_rounds",
        default=300,
        min=1,
        help="A command that runs until it is stopped reads each resource provider and each "
        "leak's records again within this many rounds, even if they show no sign of a change. "
        "With 1, every round reads everything.",
    ),
]

_PROMETHEUS_OPTIONS = [
    cfg.StrOpt(
        "prometheus_url",
        secret=True,
        help="The Prometheus that scrapes the hosts' node and libvirt exporters, as the URL before "
        "/api/v1, such as https://USER:PASSWORD@mimir.example.com/prometheus.",
    ),
    cfg.StrOpt(
        "prometheus_ca_file", help="A PEM file of the CA certificates to trust for prometheus_url."
    ),
    cfg.StrOpt("prometheus_token_file", help="A file that holds Prometheus's bearer token."),
    cfg.Opt(
        "prometheus_selector",
        type=Parsed("selector", parse_selector),
        help="The labels of this cloud's series, if Prometheus holds several clouds, such as "
        'cloud="east", job=~"node|libvirt".',
    ),
    duration_option(
        "prometheus_window",
        "5m",
        "The time that one sample from Prometheus covers. Keep it at four scrapes or more.",
    ),
    duration_option("prometheus_timeout", "1m", "How long Prometheus may take over one query."),
]

_REBALANCE_OPTIONS = [
    cfg.IntOpt(
        "rebalance_gb_per_hop",
        default=100,
        min=1,
        help="How many GB of memory and local disk it is worth copying to bring a server one hop "
        "nearer its data.",
    ),
    cfg.BoolOpt(
        "rebalance_compare_cpus",
        default=True,
        help="Move a server only to a host whose CPU has every feature of its present one. Turn "
        "this off if all hosts have [libvirt] cpu_mode = custom, with the same models.",
    ),
    cfg.BoolOpt(
        "limit_tenants_to_placement_aggregate",
        default=False,
        help="Whether Nova's option of this name is on. A project's servers then move only into "
        "the aggregates that name it. Otherwise that holds only for those that are in one.",
    ),
    cfg.IntOpt(
        "migrations_at_once", default=2, min=1, help="How many of a plan's moves may run at once."
    ),
    cfg.IntOpt(
        "migrations_per_host",
        default=1,
        min=1,
        help="How many of a plan's moves may run at once from or to one host.",
    ),
    cfg.IntOpt(
        "migration_failures",
        default=3,
        min=1,
        help="Start no more of a plan's moves once this many have failed in one run.",
    ),
    duration_option(
        "migration_timeout",
        "2h",
        "How long to wait for one move. After that no more are started, and it is left to Nova.",
    ),
    duration_option(
        "scheduler_sync_wait",
        "150s",
        "How long Nova's scheduler may still count a server on the host that it left live. Keep "
        "it above scheduler_instance_sync_interval of nova-compute.",
    ),
]

_LEAK_OPTIONS = [
    duration_option("hung_deletion_after", "10m", "How long a host may take to destroy a guest."),
    duration_option("stuck_build_after", "1h", "How long a new server may be without a host."),
    duration_option(
        "stray_allocation_after", "10m", "How long an allocation may outlive its consumer."
    ),
    duration_option(
        "mismatch_after",
        "10m",
        "How long an allocation, a guest, a volume, a port or an image may differ from its server.",
    ),
    duration_option(
        "stuck_resource_after",
        "6h",
        "How long a volume, a snapshot or a server's image may take to be created, attached, "
        "detached or deleted.",
    ),
    duration_option(
        "leak_delete_after",
        "7d",
        "The wait from marking a port, an image or what a deleted project holds to deleting it.",
    ),
    cfg.BoolOpt(
        "leak_backup",
        default=False,
        help="Back up a deleted project's volumes, snapshots and servers into the reaper's own "
        "project before they are deleted. Images and backups are not copied.",
    ),
    duration_option(
        "project_gone_after",
        "1h",
        "For how long, over three runs or more, Keystone must answer 404 for a project.",
    ),
    duration_option(
        "inventory_max_age", "1h", "How long a host's inventory from `fairhop guests` stays valid."
    ),
    cfg.ListOpt(
        "api_hosts",
        default=[],
        help="Every host that runs nova-api, by its [DEFAULT] host. Claims are judged only for "
        "times in which all of them were recording.",
    ),
    duration_option("claim_window", "2h", "How long after its boot a server must be claimed."),
    cfg.ListOpt(
        "unclaimed_projects",
        default=[],
        help="The ids of the projects whose unclaimed servers the reaper may delete.",
    ),
    duration_option(
        "unclaimed_stop_after", "1d", "The wait from tagging an unclaimed server to stopping it."
    ),
    duration_option(
        "unclaimed_delete_after", "7d", "The wait from stopping an unclaimed server to deleting it."
    ),
    cfg.ListOpt(
        "service_projects",
        default=["service", "services", "octavia", "trove"],
        help="Projects whose servers need no claim, and whose volumes, ports and images are left "
        "to their service: ids, or names in the Default domain.",
    ),
    cfg.ListOpt(
        "service_users",
        default=[],
        help="The ids of the users whose servers belong to a service, and need no claim.",
    ),
]

OPTIONS = [*_PLUGIN_OPTIONS, *_SHARE_OPTIONS, *_AUDIT_OPTIONS, *_REBALANCE_OPTIONS, *_LEAK_OPTIONS]
OPTIONS += _PROMETHEUS_OPTIONS


def list_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """Return the options that are read from nova.conf, for oslo-config-generator."""
    return [("fairhop", [*SCHEDULER_OPTIONS, STORE])]


def list_cinder_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """Return the options that are read from cinder.conf, for oslo-config-generator."""
    return [("fairhop", CINDER_OPTIONS)]
