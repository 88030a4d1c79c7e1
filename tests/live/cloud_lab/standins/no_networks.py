"""A Neutron in which every collection is empty."""

import json
from wsgiref.util import application_uri


def application(environ, start_response):
    collection = environ["PATH_INFO"].rstrip("/").rpartition("/")[2].removesuffix(".json")
    status = "200 OK"
    if "/auto-allocated-topology/" in environ["PATH_INFO"]:
        # So that Nova refuses a boot without --no-network in words, and not with a 500.
        status, body = "409 Conflict", {"NeutronError": "the lab has no networks"}
    elif collection in ("", "v2.0"):
        link = {"rel": "self", "href": f"{application_uri(environ)}v2.0/"}
        body = {"versions": [{"id": "v2.0", "status": "CURRENT", "links": [link]}]}
    else:
        body = {collection.replace("-", "_"): []}
    start_response(status, [("Content-Type", "application/json")])
    return [json.dumps(body).encode()]
