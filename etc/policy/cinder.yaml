# Lets role fairhop-reader list every volume, which an audit does only if volume_places is set.
# docs/operating.md says how to install it.
"fairhop_reader": "role:fairhop-reader and role:reader"

# Cinder lists other projects' volumes only for a request that is flagged is_admin, and sets that
# flag from this rule. Only then is it unset. The last term refuses the flag to a member, and under
# the legacy defaults.
"fairhop_flag_unset": "not is_admin:True and not is_admin:False"
"context_is_admin": "role:admin or (rule:fairhop_reader and rule:fairhop_flag_unset and not rule:volume:delete)"
"admin_api": "(is_admin:True and not rule:fairhop_reader) or (role:admin and is_admin_project:True)"

"volume_extension:volume_host_attribute": "rule:admin_api or rule:fairhop_reader"
