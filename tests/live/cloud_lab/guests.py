"""Shows a lab host's guests through real libvirt, by way of its test driver."""

import json
from xml.sax.saxutils import escape

from tests.live.cloud_lab import layout

_DOMAIN = """
<domain type="test">
  <name>{name}</name><uuid>{id}</uuid>
  <memory unit="MiB">{memory_mb}</memory><vcpu>{vcpus}</vcpu><os><type>hvm</type></os>
  <metadata>
    <nova:instance xmlns:nova="http://openstack.org/xmlns/libvirt/nova/1.1">
      <nova:name>{display_name}</nova:name>
      <nova:owner><nova:project uuid="{project_id}">project</nova:project></nova:owner>
    </nova:instance>
  </metadata>
</domain>"""
# An operator's own guest, which is no business of Nova's.
_OTHER = (
    "<domain type='test'><name>dns</name><memory>1024</memory><os><type>hvm</type></os></domain>"
)


def on(host):
    """The files of the host's guests, by server id."""
    return {file.stem: file for file in (layout.STATE / host / "guests").glob("*.json")}


def everywhere():
    return {server for host in layout.HOSTS for server in on(host)}


def libvirt_uri(host):
    domains = [_OTHER]
    for server, file in on(host).items():
        fields = {key: escape(str(value)) for key, value in json.loads(file.read_text()).items()}
        domains.append(_DOMAIN.format(id=server, **fields))
    node = layout.STATE / host / "libvirt-node.xml"
    node.write_text(f"<node>{''.join(domains)}</node>")
    return f"test://{node}"
