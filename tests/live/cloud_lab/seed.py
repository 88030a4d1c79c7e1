"""What an empty cloud needs before it can boot a server."""

from tests.live.cloud_lab import hypervisors, layout

_CATALOG = {
    "compute": ("nova-api", "/v2.1"),
    "placement": ("placement", ""),
    "image": ("glance", ""),
    "network": ("neutron", ""),
    "block-storage": ("cinder-api", "/v3"),
}
# A host has room for exactly three large servers.
_FLAVORS = {"tiny": (1, 256, 1), "large": (2, 4096, 40)}


def _create(admin, kind, **fields):
    return admin.identity.post(f"/{kind}s", json={kind: fields}).json()[kind]["id"]


def add_project(admin, name, roles=("member",)):
    """Make a project and a user of the same name; return the project's id."""
    project = _create(admin, "project", name=name, domain_id="default")
    user = _create(admin, "user", name=name, domain_id="default", password=layout.PASSWORD)
    for role in roles:
        grant(admin, f"projects/{project}", user, role)
    return project


def grant(admin, scope, user, role):
    role_id = admin.identity.get(f"/roles?name={role}").json()["roles"][0]["id"]
    admin.identity.put(f"/{scope}/users/{user}/roles/{role_id}")


def identity(admin):
    for kind, (name, path) in _CATALOG.items():
        _create(
            admin,
            "endpoint",
            service_id=_create(admin, "service", type=kind, name=name),
            interface="public",
            url=layout.url(name, path),
            region_id=layout.REGION,
        )
    add_project(admin, "service", roles=("service", "admin"))
    _create(admin, "role", name="fairhop-reader")
    add_project(admin, "reader", roles=("reader", "fairhop-reader"))
    for project in layout.PROJECTS:
        add_project(admin, project)


def image_and_flavors(admin):
    fields = {
        "name": "blank",
        "visibility": "public",
        "disk_format": "raw",
        "container_format": "bare",
    }
    image = admin.image.post("/v2/images", json=fields).json()
    admin.image.put(
        image["file"], data=bytes(2**20), headers={"Content-Type": "application/octet-stream"}
    )
    for name, (vcpus, ram, disk) in _FLAVORS.items():
        flavor = {"id": name, "name": name, "vcpus": vcpus, "ram": ram, "disk": disk}
        admin.compute.post("/flavors", json={"flavor": flavor})


def networks(admin):
    """`private`, which every project shares, behind a router to `public`."""

    def create(kind, **fields):
        return admin.create_in_neutron(kind, **fields)["id"]

    external = {
        "router:external": True,
        "provider:network_type": "flat",
        "provider:physical_network": "public",
    }
    public = create("network", name="public", **external)
    create("subnet", network_id=public, ip_version=4, enable_dhcp=False, **hypervisors.EXTERNAL)
    private = create("network", name="private", shared=True)
    subnet = create("subnet", network_id=private, ip_version=4, cidr="10.78.3.0/24")
    router = create("router", name="router", external_gateway_info={"network_id": public})
    admin.network.put(f"/v2.0/routers/{router}/add_router_interface", json={"subnet_id": subnet})
