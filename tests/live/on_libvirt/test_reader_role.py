"""The files in etc/policy, installed in the services, beside another project's secrets."""

from tests.live.cloud_lab import ceph
from tests.live.cloud_lab.client import Client

ATTACHMENTS = {"OpenStack-API-Version": "volume 3.70"}


def test_the_role_reads_no_secret_and_an_administrator_does(admin, tenant_a, scene):
    (attached,) = admin.volume.get(f"/volumes/{scene.volume}").json()["volume"]["attachments"]
    attachment = f"/attachments/{attached['attachment_id']}"
    everyones, theirs = "all_tenants=1", f"project_id={tenant_a.project_id}"
    queries = ("", everyones, theirs, f"{everyones}&{theirs}", f"volume_id={scene.volume}")
    lists = ("attachments", "attachments/detail", "volumes", "volumes/detail")
    secrets = (ceph.SECRET_UUID, scene.user_data)
    server = f"/servers/{scene.server}"
    connector = {"connector": {"host": "v1"}}

    def shown_to(client):
        paths = [attachment, f"/volumes/{scene.volume}"]
        paths += [f"/{each}?{query}" for each in lists for query in queries]
        answers = {p: client.volume.get(p, headers=ATTACHMENTS, raise_exc=False) for p in paths}
        for path in (server, f"{server}/os-volume_attachments", f"/servers/detail?{everyones}"):
            answers[path] = client.compute.get(path, raise_exc=False)
        return {path for path, answer in answers.items() if any(s in answer.text for s in secrets)}

    assert shown_to(admin) >= {server, attachment, f"/attachments/detail?{everyones}"}
    reader = Client("reader")
    assert reader.show(scene.server)["name"] == "whole"
    assert shown_to(reader) == set()
    for method, path, body in [
        ("POST", f"/volumes/{scene.volume}/action", {"os-initialize_connection": connector}),
        ("PUT", attachment, {"attachment": connector}),
        ("POST", "/attachments", {"attachment": {"volume_uuid": scene.volume, **connector}}),
    ]:
        answer = reader.volume.request(
            path, method, json=body, headers=ATTACHMENTS, raise_exc=False
        )
        assert answer.status_code in (403, 404), (path, answer.text)
