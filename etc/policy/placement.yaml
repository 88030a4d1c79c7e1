# Lets role fairhop-reader read what an audit reads. docs/operating.md says how to install it.
"fairhop_reader": "role:fairhop-reader and role:reader"

"placement:allocations:list": "rule:admin_or_service_api or rule:fairhop_reader"
"placement:resource_providers:allocations:list": "rule:admin_or_service_api or rule:fairhop_reader"
"placement:resource_providers:inventories:list": "rule:admin_or_service_api or rule:fairhop_reader"
"placement:resource_providers:list": "rule:admin_or_service_api or rule:fairhop_reader"
