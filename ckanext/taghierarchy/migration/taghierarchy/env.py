"""The Alembic environment, which `ckan db upgrade -p taghierarchy` runs."""

from alembic import context
from sqlalchemy import create_engine, pool

url = context.config.get_main_option("sqlalchemy.url", "")
engine = create_engine(url, poolclass=pool.NullPool)
with engine.connect() as connection:
    context.configure(connection=connection, version_table="taghierarchy_alembic_version")
    with context.begin_transaction():
        context.run_migrations()
