"""SQLAlchemy Core definitions of the tables that the migrations create."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

#: Separate from CKAN's metadata, so that only the plugin's migrations create or drop the tables.
metadata = sa.MetaData()

_TIMESTAMP = sa.DateTime(timezone=True)
_JSON = JSONB(none_as_null=True)

state_table = sa.Table(
    "taghierarchy_state",
    metadata,
    sa.Column("id", sa.Integer, sa.CheckConstraint("id = 1"), primary_key=True),
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("changed", sa.Boolean, nullable=False, server_default="true"),
    sa.Column("forced", sa.Boolean, nullable=False, server_default="false"),
    sa.Column("options", sa.Text),
    sa.Column("job_id", sa.Text),
    sa.Column("queued_at", _TIMESTAMP),
    sa.Column("started_at", _TIMESTAMP),
    sa.Column("checked_at", _TIMESTAMP),
    sa.Column("not_before", _TIMESTAMP),
    sa.Column("progress", _JSON),
    sa.Column("error", _JSON),
)

build_table = sa.Table(
    "taghierarchy_build",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("created", _TIMESTAMP, nullable=False, server_default=sa.func.now()),
    sa.Column("format", sa.Integer, nullable=False),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("seconds", sa.Float, nullable=False),
    sa.Column("changes", _JSON),
    sa.Column("hierarchy", sa.LargeBinary, nullable=False),
    sa.Column("suggester", sa.LargeBinary, nullable=False),
)

rule_table = sa.Table(
    "taghierarchy_rule",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("object", sa.Text, nullable=False),
    sa.Column("author", sa.Text, nullable=False),
    sa.Column("created", _TIMESTAMP, nullable=False),
    sa.Column("batch", sa.Text, index=True),
)
