"""A hypervisor whose guests are files, so that they outlive nova-compute as real ones do.

A file under STATE/faults/ injects the fault that it is named for.
"""

import json
import time
from pathlib import Path

import nova.conf
from nova.compute import power_state
from nova.virt import fake

CONF = nova.conf.CONF


class Driver(fake.FakeDriverWithoutFakeNodes):
    vcpus = 16
    memory_mb = 16384
    local_gb = 500

    def init_host(self, host):
        super().init_host(host)
        self._guests = Path(CONF.state_path, "guests")
        self._guests.mkdir(exist_ok=True)
        for file in self._guests.glob("*.json"):
            guest = json.loads(file.read_text())
            self.instances[file.stem] = fake.FakeInstance(
                guest["name"], power_state.RUNNING, file.stem
            )

    def get_host_ip_addr(self):
        return CONF.my_ip

    def get_available_resource(self, nodename):
        """It measures no disk. Nova's fake says that none is free, as if all shared a full pool."""
        return super().get_available_resource(nodename) | {"disk_available_least": None}

    def spawn(self, context, instance, *args, **kwargs):
        _suffer("spawn")
        super().spawn(context, instance, *args, **kwargs)
        guest = {
            "name": instance.name,
            "display_name": instance.display_name,
            "project_id": instance.project_id,
            "vcpus": instance.flavor.vcpus,
            "memory_mb": instance.flavor.memory_mb,
        }
        draft = self._guests / f"{instance.uuid}.new"
        draft.write_text(json.dumps(guest))
        draft.rename(draft.with_suffix(".json"))

    def destroy(self, context, instance, *args, **kwargs):
        _suffer("destroy")
        super().destroy(context, instance, *args, **kwargs)
        (self._guests / f"{instance.uuid}.json").unlink(missing_ok=True)

    def post_live_migration(self, context, instance, block_device_info, migrate_data=None):
        """On the source, where Nova's fake would leave the guest behind."""
        self.destroy(context, instance, None, block_device_info)


def _suffer(operation):
    faults = Path(CONF.state_path, "faults")
    while (faults / f"hang-{operation}").exists():
        time.sleep(0.2)
    if (faults / f"fail-{operation}").exists():
        raise RuntimeError(f"injected {operation} failure")
