"""The tables of the backlog. A site that lacks them still serves its hierarchy.

None has a foreign key to CKAN's tables, whose checks would lock datasets against saves.
"""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from .tables import metadata

_TIMESTAMP = sa.DateTime(timezone=True)
_JSON = JSONB(none_as_null=True)

task_table = sa.Table(
    "taghierarchy_task",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("job_id", sa.Text),
    sa.Column("version", sa.Text),
    sa.Column("finished_at", _TIMESTAMP),
    sa.Column("checkpoint", _JSON),
    sa.Column("error", _JSON),
)

backlog_table = sa.Table(
    "taghierarchy_backlog",
    metadata,
    sa.Column("package_id", sa.Text, primary_key=True),
    sa.Column("organization_id", sa.Text, nullable=False),
    sa.Column("modified", sa.DateTime),
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("sort_key", sa.Text(collation="C"), nullable=False),
    sa.Column("is_harvested", sa.Boolean, nullable=False),
    sa.Column("tags", ARRAY(sa.Text), nullable=False),
    sa.Column("preselected", ARRAY(sa.Text), nullable=False),
    sa.Column("proposals", _JSON, nullable=False),
    sa.Index("ix_taghierarchy_backlog_order", "sort_key", "package_id"),
    sa.Index("ix_taghierarchy_backlog_organization", "organization_id"),
    sa.Index("ix_taghierarchy_backlog_tags", "tags", postgresql_using="gin"),
)

term_table = sa.Table(
    "taghierarchy_term",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("dataset_count", sa.Integer, nullable=False),
    sa.Column("sample_ids", ARRAY(sa.Text), nullable=False),
    sa.Column("author", sa.Text),
)

batch_table = sa.Table(
    "taghierarchy_batch",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("author_id", sa.Text, nullable=False),
    sa.Column("actor_id", sa.Text, nullable=False),
    sa.Column("operation", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("created", _TIMESTAMP, nullable=False, server_default=sa.func.now()),
    sa.Column("scheduled_at", _TIMESTAMP, nullable=False, server_default=sa.func.now()),
)

batch_item_table = sa.Table(
    "taghierarchy_batch_item",
    metadata,
    sa.Column(
        "batch_id", sa.Text, sa.ForeignKey(batch_table.c.id, ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("package_id", sa.Text, primary_key=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("tags", ARRAY(sa.Text), nullable=False),
    sa.Column("error", _JSON),
    sa.Index("ix_taghierarchy_batch_item_state", "batch_id", "state", "package_id"),
)
