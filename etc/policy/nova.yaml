# Lets role fairhop-reader read what an audit reads. docs/operating.md says how to install it.
"fairhop_reader": "role:fairhop-reader and role:reader"

# Nova hides other projects' servers unless the request is flagged is_admin, and sets that flag
# from this rule. Only then is it unset, so for our role the rule opens no administrator's call.
# The last term refuses the flag to a member, and under the legacy defaults, which trust it.
"fairhop_flag_unset": "not is_admin:True and not is_admin:False"
"context_is_admin": "role:admin or (rule:fairhop_reader and rule:fairhop_flag_unset and not rule:project_member_api)"
"admin_api": "role:admin or (is_admin:True and not rule:fairhop_reader)"
"admin_or_owner": "rule:admin_api or (project_id:%(project_id)s and not rule:fairhop_reader)"

"os_compute_api:os-aggregates:index": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:os-extended-server-attributes": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:os-hypervisors:list-detail": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:os-instance-actions:events": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:os-instance-actions:events:details": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:os-instance-actions:list": "rule:project_reader_or_admin or rule:fairhop_reader"
"os_compute_api:os-instance-actions:show": "rule:project_reader_or_admin or rule:fairhop_reader"
"os_compute_api:os-migrations:index": "rule:project_manager_or_admin or rule:fairhop_reader"
"os_compute_api:os-migrations:index:all_projects": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:os-migrations:index:host": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:os-services:list": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:servers:allow_all_filters": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:servers:detail:get_all_tenants": "rule:context_is_admin or rule:fairhop_reader"
"os_compute_api:servers:show": "rule:project_reader_or_admin or rule:fairhop_reader"
