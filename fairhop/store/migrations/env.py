"""Alembic runs this, on the connection that Database gives it."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="fairhop_version"
)
with context.begin_transaction():
    context.run_migrations()
