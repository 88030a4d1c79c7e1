"""Serves a WSGI module on loopback: serve.py PORT MODULE [ARGUMENTS FOR THE SERVICE]."""

import importlib
import sys

from gunicorn.app.base import BaseApplication


class Server(BaseApplication):
    def __init__(self, port, module):
        self._module = module
        self._settings = {
            "bind": f"127.0.0.1:{port}",
            "threads": 8,
            "timeout": 180,
            "graceful_timeout": 2,
            "keepalive": 0,
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self):
        for name in self._settings.keys() & self.cfg.settings.keys():
            self.cfg.set(name, self._settings[name])

    def load(self):
        return importlib.import_module(self._module).application


if __name__ == "__main__":
    # The services parse sys.argv themselves, so our two arguments have to go.
    Server(sys.argv.pop(1), sys.argv.pop(1)).run()
