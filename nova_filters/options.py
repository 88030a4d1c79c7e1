"""The OpenStack options in group [fairhop]."""

from oslo_config import cfg

from fairhop.options import duration_option

__all__ = ["OPTIONS", "SCHEDULER_OPTIONS"]

SCHEDULER_OPTIONS = [
    cfg.StrOpt(
        "topology_file",
        mutable=True,
        help="The YAML file that describes the network. Without one, LocationWeigher is neutral.",
    ),
    cfg.FloatOpt(
        "location_weight_multiplier",
        # The stock weighers that judge resources are worth 1 each, and 8 at most together.
        default=10.0,
        mutable=True,
        help="What one hop from the data costs a host, on the scale of Nova's other multipliers. "
        "0 turns the weigher off, and a negative value prefers distant hosts. Aggregate "
        "metadata of the same name overrides it.",
    ),
    cfg.BoolOpt(
        "location_hint_may_name_host",
        default=False,
        mutable=True,
        help="Let a tenant's data_location hint aim at one machine. Otherwise it aims at that "
        "machine's rack, so that a tenant cannot pick a neighbour to sit beside.",
    ),
    cfg.BoolOpt(
        "location_shadow_mode",
        default=False,
        mutable=True,
        help="Log the hosts that LocationWeigher would prefer, and change no placement.",
    ),
]

_API_OPTIONS = [
    cfg.FloatOpt(
        "api_rate_limit",
        default=50,
        min=0.1,
        help="The most calls a second that fairhop makes to any one OpenStack service.",
    ),
    cfg.IntOpt("api_concurrency", default=4, min=1, max=64, help="The most calls at a time."),
    # Nova waits 60 s for a silent cell before it answers.
    duration_option("api_timeout", "90s", "How long to wait for the answer to one call."),
]

OPTIONS = [*SCHEDULER_OPTIONS, *_API_OPTIONS]
