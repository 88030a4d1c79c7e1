"""Plain REST calls to the lab. Tests check fairhop against these, so they share no code."""

import contextlib

from keystoneauth1 import adapter, exceptions, session
from keystoneauth1.identity import v3

from tests.live.cloud_lab import config
from tests.live.processes import LabError, wait_for

HOST = "OS-EXT-SRV-ATTR:host"
TASK = "OS-EXT-STS:task_state"


class Client:
    def __init__(self, user="admin", project=None):
        auth = v3.Password(**config.credentials(user, project or user))
        self.session = session.Session(auth, timeout=240)
        self.identity = self._service("identity", endpoint_override=auth.auth_url)
        self.compute = self._service("compute", default_microversion="2.90")
        self.placement = self._service("placement", default_microversion="1.36")
        self.image = self._service("image")
        self.volume = self._service("block-storage")
        self.network = self._service("network")

    def _service(self, kind, **options):
        return adapter.Adapter(self.session, service_type=kind, interface="public", **options)

    @property
    def project_id(self):
        return self.session.get_project_id()

    def flavor(self, vcpus=1, ram=256):
        name = f"{vcpus}x{ram}"
        flavor = {"id": name, "name": name, "vcpus": vcpus, "ram": ram, "disk": 1}
        answer = self.compute.post("/flavors", json={"flavor": flavor}, raise_exc=False)
        assert answer.status_code in (200, 409)
        return name

    def create(self, name, flavor="tiny", hints=None, **fields):
        """Ask for a server and return its id at once."""
        image = self.image.get("/v2/images?name=blank").json()["images"][0]["id"]
        server = {"name": name, "flavorRef": flavor, "imageRef": image, "networks": "none"}
        body = {"server": server | fields, "os:scheduler_hints": hints or {}}
        return self.compute.post("/servers", json=body).json()["server"]["id"]

    def boot(self, name, **fields):
        server = self.create(name, **fields)
        self.wait_status(server, "ACTIVE")
        return server

    def create_in_neutron(self, kind, **fields):
        path = f"/v2.0/{kind.replace('_', '-')}s"
        return self.network.post(path, json={kind: fields}).json()[kind]

    def new_volume(self):
        """The id of a bootable volume, once it is available."""
        volume = self.volume.post("/volumes", json={"volume": {"size": 1}}).json()["volume"]["id"]
        self.wait_volume(volume, "available")
        self.volume.post(f"/volumes/{volume}/action", json={"os-set_bootable": {"bootable": True}})
        return volume

    def wait_volume(self, volume, status):
        def reached():
            return self.volume.get(f"/volumes/{volume}").json()["volume"]["status"] == status

        wait_for(reached, f"volume {volume} to be {status}")

    def boot_from(self, volume, *, delete_on_termination=False, **fields):
        root = {
            "boot_index": 0,
            "uuid": volume,
            "source_type": "volume",
            "destination_type": "volume",
            "delete_on_termination": delete_on_termination,
        }
        return self.boot("from-volume", imageRef="", block_device_mapping_v2=[root], **fields)

    def show(self, server):
        """The server's record, or None once it is gone."""
        answer = self.compute.get(f"/servers/{server}", raise_exc=False)
        if answer.status_code == 404:
            return None
        answer.raise_for_status()
        return answer.json()["server"]

    def wait_status(self, server, status):
        def settled():
            record = self.show(server)
            assert status == "ERROR" or record["status"] != "ERROR", record
            return record["status"] == status and not record[TASK] and record

        return wait_for(settled, f"{server} to be {status}")

    def wait_migration(self, server):
        def completed():
            listing = self.compute.get(f"/os-migrations?instance_uuid={server}").json()
            states = [migration["status"] for migration in listing["migrations"]]
            assert not {"error", "failed"} & set(states), listing
            return set(states) == {"completed"}

        wait_for(completed, f"the migration of {server}")

    def act(self, server, action, arguments=None):
        return self.compute.post(f"/servers/{server}/action", json={action: arguments})

    def delete(self, server):
        self.compute.delete(f"/servers/{server}")

    def servers(self):
        found, page = [], "/servers/detail?all_tenants=1"
        while page:
            body = self.compute.get(page).json()
            found += body["servers"]
            page = next((link["href"] for link in body.get("servers_links", ())), None)
        return found

    def services(self):
        listing = self.compute.get("/os-services?binary=nova-compute").json()["services"]
        return {service["host"]: service for service in listing}

    def delete_all_servers(self):
        self._ask_to_delete_all()
        try:
            wait_for(lambda: not self.servers(), "all servers to go", interval=0.5)
        except LabError:
            shown = ("name", "status", TASK, HOST, "fault")
            left = [{key: server.get(key) for key in shown} for server in self.servers()]
            raise LabError(f"these servers will not go: {left}") from None

    def _ask_to_delete_all(self):
        soft = self.compute.get("/servers?all_tenants=1&deleted=true&status=SOFT_DELETED").json()[
            "servers"
        ]
        for server in soft:
            self.act(server["id"], "forceDelete")
        for server in self.servers():
            if server[TASK]:
                with contextlib.suppress(exceptions.NotFound):
                    self.act(server["id"], "os-resetState", {"state": "error"})
            self.compute.delete(f"/servers/{server['id']}", raise_exc=False)
