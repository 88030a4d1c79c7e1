"""The lab's command line: python -m tests.live.cloud_lab --help."""

import argparse
import os
import signal
import sys

from tests.live.cloud_lab import faults, guests, hypervisors, lab, layout
from tests.live.cloud_lab.services import CONTROL_PLANE, ENV
from tests.live.processes import LabError

COMPUTES = (*layout.HYPERVISORS, *layout.HOSTS)


def up(args):
    lab.up(args.stand_ins)
    print(f"export OS_CLIENT_CONFIG_FILE={layout.CLOUDS_YAML} OS_CLOUD=lab")


def status(args):
    running = lab.processes.running()
    for name in dict.fromkeys([*CONTROL_PLANE, *lab.processes.recorded()]):
        print(f"{name:18} {f'pid {running[name].pid}' if name in running else 'stopped'}")


def run_on(args):
    words = hypervisors.inside(args.host, *args.command)
    os.execvpe(words[0], words, ENV)


def hold(fault):
    """Keep a fault in place until Ctrl-C or SIGTERM, then mend it."""
    if not lab.processes.running():
        raise LabError("the lab is not up; run `make lab-up`")
    endings = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)
    with fault:
        print("The fault is in place. Ctrl-C mends it.", flush=True)
        signal.sigwait(endings)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, endings)


def parse():
    parser = argparse.ArgumentParser(prog="python -m tests.live.cloud_lab")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name, summary, run):
        sub = commands.add_parser(name, help=summary)
        sub.set_defaults(run=run)
        return sub

    sub = command("up", "start a new, empty cloud", up)
    sub.add_argument(
        "--stand-ins", action="store_true", help="six stand-in computes, not two on libvirt"
    )
    command("down", "stop it", lambda args: lab.down())
    sub = command(
        "libvirt",
        "print a libvirt URI that shows a stand-in's guests as they are now",
        lambda args: print(guests.libvirt_uri(args.host)),
    )
    sub.add_argument("host", choices=layout.HOSTS)
    sub = command("on", "run a command on a libvirt host", run_on)
    sub.add_argument("host", choices=layout.HYPERVISORS)
    sub.add_argument("command", nargs=argparse.REMAINDER)
    command("status", "list its services", status)
    sub = command("stop", "kill a service", lambda args: hold(faults.service_down(args.service)))
    sub.add_argument("service", choices=[*CONTROL_PLANE, *COMPUTES])
    sub = command("cell-down", "take a cell away", lambda args: hold(faults.cell_down(args.cell)))
    sub.add_argument("cell", choices=layout.CELLS)
    sub = command(
        "drop",
        "drop messages to computes",
        lambda args: hold(faults.lossy_bus(args.host, args.loss, args.method)),
    )
    sub.add_argument("--host", action="append", choices=COMPUTES, help="default: all")
    sub.add_argument("--loss", type=float, default=1.0, help="share dropped (default: 1)")
    sub.add_argument("--method", help="only this RPC method, such as terminate_instance")
    sub = command(
        "driver",
        "make a hypervisor hang or fail",
        lambda args: hold(faults.driver_fault(args.host, args.fault)),
    )
    sub.add_argument("host", choices=layout.HOSTS)
    sub.add_argument("fault", choices=["hang-spawn", "fail-spawn", "hang-destroy", "fail-destroy"])
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse()
    try:
        arguments.run(arguments)
    except LabError as error:
        sys.exit(f"lab: {error}")
