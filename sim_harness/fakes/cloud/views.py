"""Renders a fake cloud's records as the JSON of the OpenStack APIs."""

import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sim_harness.fakes.cloud.records import (
    Action,
    Host,
    Migration,
    Project,
    Provider,
    Server,
    ServerGroup,
)

_STATUS = {
    "building": "BUILD",
    "stopped": "SHUTOFF",
    "resized": "VERIFY_RESIZE",
    "soft-delete": "SOFT_DELETED",
}


def timestamp(moment: datetime) -> str:
    """Format a time as Nova does a server's `created` and `updated`."""
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def naive_timestamp(moment: datetime | None) -> str | None:
    """Format a time as Cinder does, and as Nova does most others."""
    return f"{moment:%Y-%m-%dT%H:%M:%S}.000000" if moment else None


def service(host: Host, reachable: bool, now: datetime) -> dict[str, Any]:
    """Render a compute service. In a down cell, Nova gives only a stub."""
    stub = {"binary": "nova-compute", "host": host.name, "status": "UNKNOWN"}
    if not reachable:
        return stub
    status = "enabled" if host.enabled else "disabled"
    return stub | {
        "id": str(uuid.uuid5(uuid.NAMESPACE_DNS, host.name)),
        "status": status,
        "state": "up" if host.up else "down",
        "zone": host.zone,
        "updated_at": naive_timestamp(now if host.up else host.last_seen),
    }


def numbered_services(hosts: Iterable[Host]) -> list[dict[str, Any]]:
    """Render the services as microversion 2.52 does: cell by cell, with each cell's own ids."""
    cells: dict[str, list[tuple[str, str]]] = {}
    for host in hosts:
        conductor = [("nova-conductor", f"conductor-{host.cell}")]
        cells.setdefault(host.cell, conductor).append(("nova-compute", host.name))
    return [
        {"id": number, "binary": binary, "host": name}
        for services in cells.values()
        for number, (binary, name) in enumerate(services, start=1)
    ]


def hypervisor(host: Host) -> dict[str, Any]:
    """Render an entry of /os-hypervisors/detail."""

    def total(name: str) -> int:
        return host.provider.inventories.get(name, (0, 0, 1))[0]

    def used(name: str) -> int:
        reserved = host.provider.inventories.get(name, (0, 0, 1))[1]
        return reserved + sum(held.get(name, 0) for held in host.provider.consumers.values())

    return {
        "vcpus": total("VCPU"),
        "vcpus_used": used("VCPU"),
        "memory_mb": total("MEMORY_MB"),
        "free_ram_mb": total("MEMORY_MB") - used("MEMORY_MB"),
        "local_gb": total("DISK_GB"),
        "free_disk_gb": total("DISK_GB") - used("DISK_GB"),
        "disk_available_least": host.disk_available_least,
        "running_vms": len(host.guests),
        "id": host.provider.uuid,
        "hypervisor_hostname": host.provider.name,
        "hypervisor_type": host.hypervisor_type,
        "hypervisor_version": host.version,
        "cpu_info": {"arch": "x86_64", "vendor": "Intel", "features": host.cpu_features},
        "service": {"host": host.name},
    }


def server(record: Server, reachable: bool = True) -> dict[str, Any]:
    """Render a server. In a down cell, Nova gives only a stub."""
    stub: dict[str, Any] = {
        "id": record.id,
        "status": "UNKNOWN",
        "tenant_id": record.project,
        "created": timestamp(record.created),
    }
    if not reachable:
        return stub
    resources = record.resources
    if record.fault and not record.deleted:
        stub["fault"] = {"code": 500, "created": timestamp(record.created), "message": record.fault}
    return stub | {
        "name": record.name,
        "status": _STATUS.get(record.vm_state, record.vm_state.upper()),
        "user_id": record.user,
        "updated": timestamp(record.updated),
        "locked": record.locked,
        "tags": record.tags,
        "flavor": {
            "original_name": record.flavor,
            "vcpus": resources["VCPU"],
            "ram": resources["MEMORY_MB"],
            "disk": resources["DISK_GB"],
            "extra_specs": record.extra_specs,
            **record.flavor_disks,
        },
        "image": {"id": record.image} if record.image else "",
        "metadata": record.metadata,
        "addresses": {"private": [{"addr": record.address}]} if record.address else {},
        "os-extended-volumes:volumes_attached": [
            {"id": volume, "delete_on_termination": deleted_with_server}
            for volume, deleted_with_server in record.volumes.items()
        ],
        "OS-SRV-USG:launched_at": naive_timestamp(record.created if record.host else None),
        "OS-SRV-USG:terminated_at": naive_timestamp(record.deleted),
        "OS-EXT-SRV-ATTR:reservation_id": record.reservation,
        "OS-EXT-STS:vm_state": record.vm_state,
        "OS-EXT-STS:task_state": record.task_state,
        "OS-EXT-SRV-ATTR:host": record.host.name if record.host else None,
        "OS-EXT-SRV-ATTR:hypervisor_hostname": record.host.provider.name if record.host else None,
    }


def server_with_hints(record: Server) -> dict[str, Any]:
    """Render a server as microversion 2.100 does, which leaves out the traits of its image."""
    view = server(record)
    if record.image:
        shown = {k: v for k, v in record.image_properties.items() if not k.startswith("trait:")}
        view["image"]["properties"] = shown
    return view | {"pinned_availability_zone": record.pinned_zone, "scheduler_hints": record.hints}


def port(record: Server) -> dict[str, Any]:
    """Render the one port of a server that has an address."""
    fixed_ips = [{"subnet_id": record.subnet, "ip_address": record.address}]
    return {
        "id": record.id,
        "project_id": record.project,
        "device_id": record.id,
        "device_owner": "compute:nova",
        "binding:host_id": record.host.name if record.host else "",
        "binding:vnic_type": record.vnic_type,
        "fixed_ips": fixed_ips,
    }


def server_group(record: ServerGroup) -> dict[str, Any]:
    """Render a server group, whose members are those that are not deleted."""
    return {
        "id": record.id,
        "name": record.name,
        "policy": record.policy,
        "rules": {"max_server_per_host": record.max_per_host} if record.max_per_host else {},
        "members": [each.id for each in record.members if not each.deleted],
    }


def action(record: Action, with_events: bool = False) -> dict[str, Any]:
    """Render an instance action."""
    view: dict[str, Any] = {
        "action": record.name,
        "request_id": record.request_id,
        "start_time": naive_timestamp(record.started),
        "user_id": record.user,
        "project_id": record.project,
    }
    if with_events:
        view["events"] = [
            {
                "event": event.name,
                "start_time": naive_timestamp(event.started),
                "finish_time": naive_timestamp(event.finished),
                "result": event.result,
                "details": event.details,
                "host": event.host,
            }
            for event in record.events
        ]
    return view


def migration(record: Migration) -> dict[str, Any]:
    """Render an entry of /os-migrations."""
    return {
        "uuid": record.uuid,
        "instance_uuid": record.server.id,
        "source_compute": record.source.name,
        "dest_compute": record.target.name if record.target else None,
        "source_node": record.source.provider.name,
        "dest_node": record.target.provider.name if record.target else None,
        "migration_type": record.type,
        "status": record.status,
        "updated_at": naive_timestamp(record.updated),
    }


def provider(record: Provider) -> dict[str, Any]:
    """Render an entry of /resource_providers."""
    return {
        "uuid": record.uuid,
        "name": record.name,
        "root_provider_uuid": record.root,
        "generation": record.generation(),
    }


def provider_summary(record: Provider) -> dict[str, Any]:
    """Render a provider as /allocation_candidates sums it up."""
    resources = {
        name: {"capacity": int((total - reserved) * ratio), "used": record.used(name)}
        for name, (total, reserved, ratio) in record.inventories.items()
    }
    return {"resources": resources, "traits": sorted(record.traits)}


def inventories(provider: Provider) -> dict[str, Any]:
    """Render a provider's inventories. As with libvirt, `max_unit` is the total at any ratio."""
    return {
        name: {"total": total, "reserved": reserved, "allocation_ratio": ratio, "max_unit": total}
        for name, (total, reserved, ratio) in provider.inventories.items()
    }


def project(record: Project) -> dict[str, Any]:
    """Render a Keystone project."""
    return {
        "id": record.id,
        "name": record.name,
        "enabled": record.enabled,
        "parent_id": record.parent,
        "domain_id": record.domain,
    }
