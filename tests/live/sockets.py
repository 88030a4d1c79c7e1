"""What a lab's services listen on and talk to."""

import ipaddress

import psutil


def sockets_of(processes):
    leaders = processes.running().values()
    pids = {each.pid for leader in leaders for each in (leader, *leader.children(recursive=True))}
    return [each for each in psutil.net_connections() if each.pid in pids]


def beyond_loopback(sockets):
    ends = [end for each in sockets for end in (each.laddr, each.raddr) if end]
    return [end for end in ends if not ipaddress.ip_address(end.ip).is_loopback]
