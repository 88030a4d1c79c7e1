"""Hosts that exist only in the databases: they can be scheduled to, and build nothing."""

from tests.live.cloud_lab.databases import sql


def copy_c1(count):
    """Add copies of the stand-in c1 to its cell and to Placement, and return their names."""
    name = "CONCAT('copy-', seq)"
    node = "CONCAT('00000000-0000-4000-8000-', LPAD(seq, 12, '0'))"
    row = "1000 + seq"

    def copy(table, where, **changed):
        columns = [column for column, *_ in sql(f"SHOW COLUMNS FROM {table}")]
        values = ", ".join(changed.get(column, f"`{column}`") for column in columns)
        numbers = f"mysql.seq_1_to_{count}"
        sql(f"INSERT INTO {table} SELECT {values} FROM {table}, {numbers} WHERE {where}")

    on_c1 = "host = 'c1'"
    copy("cell1.services", on_c1, id=row, uuid="UUID()", host=name)
    names = {"host": name, "hypervisor_hostname": name}
    copy("cell1.compute_nodes", on_c1, id=row, uuid=node, service_id=row, **names)
    copy("nova_api.host_mappings", on_c1, id=row, host=name)
    ((provider,),) = sql(
        "SELECT id FROM placement.resource_providers "
        f"WHERE uuid = (SELECT uuid FROM cell1.compute_nodes WHERE {on_c1})"
    )
    own = {"id": row, "uuid": node, "name": name, "root_provider_id": row}
    copy("placement.resource_providers", f"id = {provider}", **own)
    for table in ("placement.inventories", "placement.resource_provider_traits"):
        copy(table, f"resource_provider_id = {provider}", id="NULL", resource_provider_id=row)
    return [f"copy-{number}" for number in range(1, count + 1)]
