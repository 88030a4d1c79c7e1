"""Plays nova-conductor, to ask a chosen nova-scheduler for a host. It needs a process of its own.

Nova's configuration is global, and `connect` points it at the lab.
"""

import time
import uuid
import warnings

import kombu

from tests.live.cloud_lab import layout
from tests.live.cloud_lab.services import config_files


def is_listening(scheduler):
    """Whether the scheduler of this host name takes requests. One sent earlier would be lost."""
    with kombu.Connection(layout.LOOPBACK, port=layout.PORTS["rabbitmq"]) as bus:
        try:
            queue = bus.channel().queue_declare(f"scheduler.{scheduler}", passive=True)
        except bus.channel_errors:
            return False
        return queue.consumer_count > 0


def connect():
    warnings.simplefilter("ignore")  # Nova's imports warn of deprecations that are not ours.
    from nova import config, objects

    objects.register_all()
    config.parse_args(["nova-conductor", *config_files("nova")])


def select_destination(scheduler, server):
    """Return the host that `scheduler` claims for a waiting boot, and the seconds that it took."""
    from nova import context, objects
    from nova.scheduler import rpcapi

    admin, api = context.get_admin_context(), rpcapi.SchedulerAPI()
    request = objects.RequestSpec.get_by_instance_uuid(admin, server)
    request.requested_resources = []  # nova-api sends these, and does not store them.
    api.client = api.client.prepare(server=scheduler)
    began = time.perf_counter()
    ((chosen, *_),) = api.select_destinations(admin, request, [server], True, True)
    return chosen.service_host, time.perf_counter() - began


def report_servers(hosts):
    """Tell the schedulers of two servers on each host, as its nova-compute would.

    A scheduler reads the servers of a host that has not reported from the database, each request.
    """
    from nova import context, objects
    from nova.scheduler import rpcapi

    admin, api = context.get_admin_context(), rpcapi.SchedulerAPI()
    for host in hosts:
        servers = [objects.Instance(uuid=str(uuid.uuid4())) for _ in range(2)]
        api.update_instance_info(admin, host, objects.InstanceList(objects=servers))
