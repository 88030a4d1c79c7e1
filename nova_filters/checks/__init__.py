"""The audit checks that are particular to OpenStack."""
