"""Runs the plugin's phases as stack.sh would, in a folder of its own."""

import configparser
import os
import subprocess
from pathlib import Path

from tests.samples import ROOT

CHECKOUT = os.environ.get("DEVSTACK_DIR")
REAL = Path(CHECKOUT, "functions") if CHECKOUT else None
STAND_IN = Path(__file__).with_name("stand_in_functions.sh")


class Devstack:
    def __init__(self, folder, functions):
        self.folder, self._functions = folder, functions
        self.nova_conf = folder / "nova.conf"
        self.topology = folder / "fairhop-topology.yaml"
        self.nova_conf.write_text("[DEFAULT]\ndebug = False\n")
        (folder / "fairhop").symlink_to(ROOT)
        (folder / "calls").touch()
        # Devstack reaches pip through these; the stubs record the calls and install nothing.
        for stub in ("bin/pip", ".venv/bin/edit-constraints"):
            path = folder / stub
            path.parent.mkdir(parents=True)
            path.write_text(f'#!/bin/sh\necho "{path.name} $*" >>"{folder}/calls"\n')
            path.chmod(0o755)

    def run(self, *phases, services="n-sch", **variables):
        script = [
            'source "$FUNCTIONS"',
            "function echo_summary { :; }",  # stack.sh defines it.
            'function restart_service { echo "restart $1" >>"$DEST/calls"; }',
            "enable_plugin fairhop https://git.invalid/fairhop main",
            "set -o errexit",
            "load_plugin_settings",
            *(f"run_plugins {phase}" for phase in phases),
        ]
        folder = str(self.folder)
        env = {
            "PATH": os.environ["PATH"],
            "FUNCTIONS": str(self._functions),
            "ENABLED_SERVICES": services,
            "NOVA_CONF": str(self.nova_conf),
            "os_PACKAGE": "deb",  # Or devstack would install lsb-release to find out.
            **dict.fromkeys(
                ("DEST", "NOVA_CONF_DIR", "PIP_VIRTUAL_ENV", "REQUIREMENTS_DIR"), folder
            ),
            **variables,
        }
        done = subprocess.run(
            ["bash", "-c", "\n".join(script)], env=env, cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def stack(self, **variables):
        phases = ("pre-install", "install", "post-config", "extra", "test-config")
        self.run(*(f"stack {phase}" for phase in phases), **variables)

    def option(self, section, name):
        ini = configparser.ConfigParser()
        ini.read(self.nova_conf)
        return ini.get(section, name, fallback=None)

    @property
    def calls(self):
        return (self.folder / "calls").read_text()
