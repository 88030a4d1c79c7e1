"""Checks for ports that are bound to no server or to the wrong host, and their floating IPs."""

from collections.abc import Iterator

from fairhop.audit import Cause, Evidence, Finding, Step
from fairhop.conf.settings import Settings
from fairhop.formats.shell import operands
from nova_filters.analysis.client_steps import openstack
from nova_filters.checks.guest_steps import confirm_no_server
from nova_filters.checks.leak_kinds import MISBOUND_PORT, STALE_PORT
from nova_filters.checks.reaper_steps import reap_steps, staged_steps
from nova_filters.checks.resource_check import (
    GOES_AFTER,
    OF_SERVERS,
    GoneServer,
    ResourceCheck,
    ResourceIndex,
)
from nova_filters.project_resources import FLOATING_IPS, PORTS, FloatingIp, Port, has_settled
from nova_filters.sections import INVENTORIES, KEEP_TAG, Server

RIGHT_HOST = "server_host"  # A key of the evidence.


def is_owners_own(port: Port) -> bool:
    """Return whether a port was made by its owner. Nova's have no name, description or tag."""
    return bool(port.name) or port.is_described


class StalePortCheck(ResourceCheck):
    """Finds a port that is still given to a server that is gone, and a floating IP on such a port.

    The leak is confirmed, and a warning, if Nova shows that the server was deleted
    `mismatch_after` ago, or has no record of it although the port is bound on one of its hosts.
    With `--enable stale-port` the reaper does what Nova would have. It frees a port that has a
    name, a description or a tag. Any other it marks, and deletes after `leak_delete_after`. The
    project keeps the floating IP. Ports of routers, DHCP, trunks, Octavia and Manila are left out.
    """

    needs_complete = (*OF_SERVERS, PORTS, FLOATING_IPS)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        index = ResourceIndex(evidence, settings)
        for port in [each for each in evidence[PORTS] if each.device in index.former]:
            gone = index.gone(port.server, port, port.host)
            if not (gone and index.is_judged(port) and has_settled(port, evidence.now, settings)):
                continue
            addresses = evidence.derive(_addresses_by_port).get(port.id, [])
            finding = _stale_port(index, port, gone, addresses)
            yield finding
            for address in addresses:
                yield _on_stale_port(index, address, port, gone, finding)


def _addresses_by_port(evidence: Evidence) -> dict[str | None, list[FloatingIp]]:
    found: dict[str | None, list[FloatingIp]] = {}
    for address in evidence[FLOATING_IPS]:
        found.setdefault(address.port, []).append(address)
    return found


def _stale_port(
    index: ResourceIndex, port: Port, gone: GoneServer, addresses: list[FloatingIp]
) -> Finding:
    commands, is_kept = index.commands, is_owners_own(port)
    if not gone.is_proven:
        ask = "Ask its owner whether something other than this region's Nova uses it."
        steps = [confirm_no_server(commands, gone.id), Step(ask, expect="If so, stop here.")]
        words = ("port", "unset", "--device", "--device-owner", "--host")
        free = "Free the port, which is then its owner's to use or delete."
        steps.append(
            openstack(
                commands, free, words, [port.id], expect="The finding goes.", destructive=True
            )
        )
    elif is_kept:
        steps = [
            *reap_steps(commands, port.id, STALE_PORT, "Have the reaper free it for its owner.")
        ]
    else:
        ids = [*(each.id for each in addresses), port.id]
        steps = staged_steps(commands, index.settings, "--only", ids, [STALE_PORT])
    return index.finding(
        port,
        kind=STALE_PORT,
        confirmed=gone.is_proven,
        since=gone.since,
        message=f"It is still given to {gone.text}.",
        evidence={
            "server_id": gone.id,
            "host": port.host,
            "network_id": port.network,
            GOES_AFTER: [f"floating IP {each.name}" for each in addresses if not is_kept],
        },
        steps=steps,
        destroys=["its binding, but not the port" if is_kept else "the port, with its addresses"],
        obstacles=gone.obstacles,
    )


def _on_stale_port(
    index: ResourceIndex, address: FloatingIp, port: Port, gone: GoneServer, cause: Finding
) -> Finding:
    # Nova leaves an address on a port that its owner made, for the next server.
    is_freed = not is_owners_own(port) and KEEP_TAG not in port.marks
    steps = cause.steps
    if is_freed and gone.is_proven:
        removal = "Have the reaper take it off the port. Its project keeps it."
        steps = reap_steps(index.commands, address.id, STALE_PORT, removal)
    return index.finding(
        address,
        kind=STALE_PORT if is_freed else None,
        confirmed=gone.is_proven,
        since=gone.since,
        message=f"It is on a port of {gone.text}.",
        evidence={"port_id": port.id, "server_id": gone.id},
        steps=steps,
        destroys=["its association, but not the address"] * is_freed,
        obstacles=gone.obstacles,
        caused_by=[Cause("openstack.stale-port", port.id)],
    )


class MisboundPortCheck(ResourceCheck):
    """Finds a port that is bound on another host than its idle server's, and its floating IPs.

    Neither may have changed for `mismatch_after`. After a failed migration it can be Nova's record
    that is wrong, so the leak is confirmed, and a warning, only if inventories from `fairhop
    guests` show the guest on its record's host and not on the port's. The reaper then binds the
    port there with `--enable misbound-port`, unless it is a passthrough device.
    """

    needs_complete = (*OF_SERVERS, PORTS, FLOATING_IPS)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        index = ResourceIndex(evidence, settings)
        for port in evidence[PORTS]:
            server = index.servers.get(port.device)
            if server is None or port.host == server.host or not (port.host and server.host):
                continue
            is_ironics = port.vnic_type == "baremetal" or port.host == server.node
            if is_ironics or not (server.is_idle and index.is_judged(port)):
                continue
            if index.unchanged_for(port, server) < settings["mismatch_after"]:
                continue
            finding = _misbound_port(index, port, server)
            yield finding
            assert finding.leak
            for address in evidence.derive(_addresses_by_port).get(port.id, []):
                yield index.finding(
                    address,
                    kind=None,
                    confirmed=finding.leak.confirmed,
                    since=port.updated_at,
                    message=f"It leads to {port.host}, but its server is on {server.host}.",
                    evidence={"port_id": port.id, "server_id": server.id},
                    steps=finding.steps,
                    caused_by=[Cause("openstack.misbound-port", port.id)],
                )


def _misbound_port(index: ResourceIndex, port: Port, server: Server) -> Finding:
    changed = max(filter(None, (server.updated_at, port.updated_at)), default=index.evidence.now)
    after = changed + index.settings["max_clock_skew"]
    hosts = {i.host for i in index.evidence[INVENTORIES] if i.taken_at > after}
    seen_on = {host for host in hosts if server.id in index.guests[host]}
    is_known = port.host in hosts or port.host not in index.is_up
    confirmed = seen_on == {server.host} and is_known
    is_device = port.vnic_type != "normal"
    if confirmed and not is_device:
        steps = [
            *reap_steps(index.commands, port.id, MISBOUND_PORT, "Have the reaper bind it there.")
        ]
    elif confirmed:
        text = "A device's address differs by host. Have the owner detach and attach the port."
        steps = [Step(text, expect="The finding goes.")]
    else:
        steps = [
            Step(
                "See where the guest runs, and run `fairhop guests` on both hosts.",
                ("virsh", "domstate", *operands(server.id)),
                expect=f"The next audit confirms this if the guest is on {server.host} alone.",
                host=server.host,
            )
        ]
    return index.finding(
        port,
        kind=None if is_device else MISBOUND_PORT,
        confirmed=confirmed,
        since=changed,
        message=f"It is bound on {port.host}, but its server {server.name} is on {server.host}.",
        evidence={"server_id": server.id, "host": port.host, RIGHT_HOST: server.host},
        steps=steps,
        destroys=[f"its binding on {port.host}"],
    )
