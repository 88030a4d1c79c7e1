"""Checks for what a deleted project still holds in Cinder, Neutron and Glance."""

import abc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from fairhop.audit import Evidence, Finding, Severity
from fairhop.conf.settings import Settings
from fairhop.snapshot import Status
from nova_filters import project_resources as held
from nova_filters.analysis.client_steps import openstack
from nova_filters.checks.attachments import STALE
from nova_filters.checks.images import image_protections
from nova_filters.checks.leak_kinds import DELETED_PROJECT_DATA, DELETED_PROJECT_NETWORK
from nova_filters.checks.missing_project import absence_of, emptying_steps
from nova_filters.checks.resource_check import (
    GOES_AFTER,
    OF_SERVERS,
    ResourceCheck,
    ResourceIndex,
    subject_of,
)
from nova_filters.project_resources import Port, Resource
from nova_filters.sections import KEEP_TAG, MISSING_PROJECTS, SERVERS, MissingProject, Server

_T = TypeVar("_T")


@dataclass
class _Use:
    """What depends on one resource of a deleted project."""

    resource: Resource
    after: list[str] = field(default_factory=list)
    protections: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)  # To servers that are gone.

    def by(self, users: Iterable[Resource | Server]) -> "_Use":
        """Go after the project's own `users`, and stay for another project's."""
        for each in users:
            text = f"server {each.name}" if isinstance(each, Server) else _text(each)
            if each.project in (self.resource.project, None):
                self.after.append(text)
            else:
                self.protections[:] = ["another project uses it"]
        return self

    def stays_if(self, applies: object, reason: str) -> "_Use":
        self.protections += [reason] * bool(applies)
        return self


def _text(resource: Resource) -> str:
    if isinstance(resource, Port) and resource.is_managed:
        return f"port {resource.id} of {resource.device_owner or resource.name or 'a trunk'}"
    return f"{resource.noun} {subject_of(resource).name}"


def _grouped(records: Iterable[_T], key: Callable[[_T], str | None]) -> dict[str | None, list[_T]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups


class _DeletedProjectCheck(ResourceCheck):
    kind: ClassVar[str]

    @abc.abstractmethod
    def uses(self, index: ResourceIndex, gone: set[str]) -> Iterator[_Use]:
        """Yield each resource of the projects that are `gone`, with what depends on it."""

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        if not (missing := {project.id: project for project in evidence[MISSING_PROJECTS]}):
            return
        index = ResourceIndex(evidence, settings)
        for use in self.uses(index, set(missing)):
            project = missing[use.resource.project or ""]
            if index.is_judged(use.resource):
                yield self._finding(index, use, project)
            elif use.resource.status == "awaiting-transfer":
                yield _offered(index, use.resource)

    def _finding(self, index: ResourceIndex, use: _Use, project: MissingProject) -> Finding:
        resource, absence = use.resource, absence_of(project, index.evidence, index.settings)
        data = " and its data" * (self.kind == DELETED_PROJECT_DATA)
        return index.finding(
            resource,
            kind=self.kind,
            confirmed=absence.is_confirmed,
            since=project.since,
            message=absence.message,
            evidence={GOES_AFTER: use.after[:10], STALE: use.attachments},
            steps=emptying_steps(index.commands, index.settings, project.id, absence),
            destroys=[f"the {resource.noun}{data}"],
            protections=dict.fromkeys(use.protections),
            obstacles=use.obstacles,
        )


def _offered(index: ResourceIndex, volume: Resource) -> Finding:
    step = openstack(
        index.commands,
        "Find the transfer. If nobody is to accept it, delete it.",
        ("volume", "transfer", "request", "list", "--all-projects"),
        expect="Once the transfer is deleted, the next audit reports the volume as a leak.",
    )
    return Finding(
        severity=Severity.INFO,
        subject=subject_of(volume),
        message="Its project is gone, but it was offered to another, which may still accept it.",
        evidence={"project_id": volume.project},
        steps=(step,),
    )


class DeletedProjectVolumeCheck(_DeletedProjectCheck):
    """Finds a volume, a snapshot or a backup whose project has been deleted from Keystone.

    It is confirmed as for `openstack.deleted-project`, and is then a warning. With `--enable
    deleted-project-data` the reaper marks it, and deletes it after `leak_delete_after`, once the
    servers, snapshots and images that need it are gone. With `leak_backup` it makes a backup first.
    What another project uses, or what is in a group, stays.
    """

    kind = DELETED_PROJECT_DATA
    needs_complete = (
        *(*OF_SERVERS, MISSING_PROJECTS),
        *(held.VOLUMES, held.ATTACHMENTS, held.SNAPSHOTS, held.BACKUPS),
    )
    may_use = (*ResourceCheck.may_use, held.GLANCE_IMAGES)

    def uses(self, index: ResourceIndex, gone: set[str]) -> Iterator[_Use]:
        evidence = index.evidence
        volumes = {
            v.id: _Use(v).stays_if(v.group, "it is in a group")
            for v in evidence[held.VOLUMES]
            if v.project in gone
        }
        _add_servers(index, volumes)
        busy = {each.id for each in evidence[held.VOLUMES] if each.is_busy}
        glance_failed = evidence.status(held.GLANCE_IMAGES) in (Status.PARTIAL, Status.FAILED)
        booting = defaultdict(list)
        for image in evidence[held.GLANCE_IMAGES]:
            for needed in image.snapshots:
                booting[needed].append(image)
        for snapshot in evidence[held.SNAPSHOTS]:
            if snapshot.volume in volumes:
                volumes[snapshot.volume].by([snapshot])
            # A transfer takes the snapshots along.
            if snapshot.project in gone and snapshot.volume not in busy:
                use = _Use(snapshot).by(booting.get(snapshot.id, ()))
                use.after += ["Glance's images have been read"] * glance_failed
                yield use.stays_if(snapshot.group, "it is in a group")
        yield from volumes.values()
        of_volume = _grouped(evidence[held.BACKUPS], lambda backup: backup.volume)
        for backup in (each for each in evidence[held.BACKUPS] if each.project in gone):
            use = _Use(backup, after=["its incremental backups"] * backup.has_dependents)
            yield use.by(_endangered(backup, of_volume[backup.volume]))


def _endangered(backup: held.Backup, others: Iterable[held.Backup]) -> Iterator[held.Backup]:
    for other in filter(backup.endangers, others):
        # Or the two could wait for each other, as a backup goes after its incremental ones.
        goes_later = other.has_dependents and other.project == backup.project
        if KEEP_TAG in other.marks or not goes_later:
            yield other


def _add_servers(index: ResourceIndex, volumes: dict[str, _Use]) -> None:
    """Add to each volume the servers that have it, by Nova or by Cinder."""
    evidence = index.evidence
    users = {(v, s.id) for s in evidence[SERVERS] for v in s.volumes if v in volumes}
    for attachment in (each for each in evidence[held.ATTACHMENTS] if each.volume in volumes):
        use = volumes[attachment.volume]
        if attachment.server in index.servers:
            users.add((attachment.volume, attachment.server or ""))
        elif (server := index.gone(attachment.server, use.resource, attachment.host)) and (
            server.is_proven or attachment.status == "reserved"
        ):
            use.attachments.append(attachment.id)
            use.obstacles += server.obstacles
        else:
            use.after.append(f"attachment {attachment.id}")
    for volume, user in sorted(users):
        volumes[volume].by([index.servers[user]])


class DeletedProjectImageCheck(_DeletedProjectCheck):
    """Finds an image whose project has been deleted from Keystone.

    It is confirmed as for `openstack.deleted-project`, and is then a warning. With `--enable
    deleted-project-data` the reaper marks it, and deletes it after `leak_delete_after`, once the
    servers made from it are gone. One that is protected, public, shared, or used by another
    project's server stays.
    """

    kind = DELETED_PROJECT_DATA
    needs_complete = (*OF_SERVERS, MISSING_PROJECTS, held.GLANCE_IMAGES)

    def uses(self, index: ResourceIndex, gone: set[str]) -> Iterator[_Use]:
        images = [each for each in index.evidence[held.GLANCE_IMAGES] if each.project in gone]
        booted = _grouped(index.evidence[SERVERS] if images else (), lambda server: server.image)
        for image in images:
            source = index.servers.get(image.server)
            is_needed = source and (source.task_state or "shelved" in (source.vm_state or ""))
            users = [*booted.get(image.id, ()), *([source] if source and is_needed else ())]
            use = _Use(image).by(users)
            use.protections += image_protections(image)
            yield use


class DeletedProjectNetworkCheck(_DeletedProjectCheck):
    """Finds a deleted project's floating IPs, ports, trunks, routers, networks and security groups.

    They are confirmed as for `openstack.deleted-project`. One that holds an address is then a
    warning. With `--enable deleted-project-network` the reaper marks them, and deletes them after
    `leak_delete_after`, each once nothing needs it. What is shared, or used by another project,
    stays. The ports of Octavia and Manila are left to them, and hold up their network.
    """

    kind = DELETED_PROJECT_NETWORK
    needs_complete = (*OF_SERVERS, MISSING_PROJECTS, *held.OF_NEUTRON)

    def uses(self, index: ResourceIndex, gone: set[str]) -> Iterator[_Use]:
        evidence = index.evidence
        networks = {each.id: each for each in evidence[held.NETWORKS]}
        ports = {each.id: each for each in evidence[held.PORTS]}
        users = [port for port in ports.values() if not port.is_neutrons]
        on_network = _grouped(users, lambda port: port.network)
        of_project = _grouped((p for p in users if p.project in gone), lambda port: port.project)
        interfaces = [port for port in ports.values() if port.is_router_interface]
        of_router = _grouped(interfaces, lambda port: port.device)
        routed = _grouped(interfaces, lambda port: port.network)
        on_port = _grouped(evidence[held.FLOATING_IPS], lambda address: address.port)
        through = _grouped(evidence[held.FLOATING_IPS], lambda address: address.router)

        for address in (each for each in evidence[held.FLOATING_IPS] if each.project in gone):
            port = ports.get(address.port or "")
            if not (port and port.is_managed and not port.is_trunk_parent):
                yield _after_server(index, _Use(address), port)
        for trunk in (each for each in evidence[held.TRUNKS] if each.project in gone):
            yield _after_server(index, _Use(trunk), ports.get(trunk.port))
        for port in (port for project in sorted(gone) for port in of_project.get(project, ())):
            yield _after_server(index, _Use(port).by(on_port.get(port.id, ())), port)
        for router in (each for each in evidence[held.ROUTERS] if each.project in gone):
            use = _Use(router).by(through.get(router.id, ()))
            for port in of_router.get(router.id, ()):
                network = networks.get(port.network)
                is_own = network and network.project == router.project and not network.is_shared
                use.by(on_network.get(port.network, ())).stays_if(not is_own, "others may use it")
            yield use
        for network in (each for each in networks.values() if each.project in gone):
            use = _Use(network).by([*on_network.get(network.id, ()), *routed.get(network.id, ())])
            yield use.stays_if(network.is_shared, "it is shared or external")
        for group in (each for each in evidence[held.SECURITY_GROUPS] if each.project in gone):
            use = _Use(group).by(of_project.get(group.project, ()))
            yield use.stays_if(group.is_shared, "it is shared")


def _after_server(index: ResourceIndex, use: _Use, port: Port | None) -> _Use:
    """Add what the server of a port means for a resource that is that port, or is on it."""
    if (
        port
        and port != use.resource
        and (port.project != use.resource.project or port.server is None)
    ):
        use.by([port])
    if port and port.server in index.servers:
        return use.by([index.servers[port.server]])
    if port and held.is_id(port.server):
        gone = index.gone(port.server, port, port.host)
        use.obstacles += gone.obstacles if gone else ()
        # A port that was never bound serves nothing, in this region or another.
        if not (gone and (gone.is_proven or not port.host)):
            use.after.append(f"server {port.server}")
    return use
