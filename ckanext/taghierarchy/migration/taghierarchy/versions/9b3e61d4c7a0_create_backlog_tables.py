"""Create the tables for the backlog, the vocabulary and batches."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "9b3e61d4c7a0"
down_revision = "5c1f0a7d92be"

TIMESTAMP = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "taghierarchy_task",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("job_id", sa.Text),
        sa.Column("version", sa.Text),
        sa.Column("finished_at", TIMESTAMP),
        sa.Column("checkpoint", JSONB),
        sa.Column("error", JSONB),
    )
    op.create_table(
        "taghierarchy_backlog",
        sa.Column("package_id", sa.Text, primary_key=True),
        sa.Column("organization_id", sa.Text, nullable=False),
        sa.Column("modified", sa.DateTime),
        sa.Column("revision", sa.Text, nullable=False),
        sa.Column("sort_key", sa.Text(collation="C"), nullable=False),
        sa.Column("is_harvested", sa.Boolean, nullable=False),
        sa.Column("tags", ARRAY(sa.Text), nullable=False),
        sa.Column("preselected", ARRAY(sa.Text), nullable=False),
        sa.Column("proposals", JSONB, nullable=False),
        sa.Index("ix_taghierarchy_backlog_order", "sort_key", "package_id"),
        sa.Index("ix_taghierarchy_backlog_organization", "organization_id"),
        sa.Index("ix_taghierarchy_backlog_tags", "tags", postgresql_using="gin"),
    )
    op.create_table(
        "taghierarchy_term",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("dataset_count", sa.Integer, nullable=False),
        sa.Column("sample_ids", ARRAY(sa.Text), nullable=False),
        sa.Column("author", sa.Text),
    )
    op.create_table(
        "taghierarchy_batch",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("author_id", sa.Text, nullable=False),
        sa.Column("actor_id", sa.Text, nullable=False),
        sa.Column("operation", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("created", TIMESTAMP, nullable=False, server_default=sa.func.now()),
        sa.Column("scheduled_at", TIMESTAMP, nullable=False, server_default=sa.func.now()),
    )
    op.create_table(
        "taghierarchy_batch_item",
        sa.Column(
            "batch_id",
            sa.Text,
            sa.ForeignKey("taghierarchy_batch.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("package_id", sa.Text, primary_key=True),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("tags", ARRAY(sa.Text), nullable=False),
        sa.Column("error", JSONB),
        sa.Index("ix_taghierarchy_batch_item_state", "batch_id", "state", "package_id"),
    )


def downgrade() -> None:
    for table in ("batch_item", "batch", "term", "backlog", "task"):
        op.drop_table(f"taghierarchy_{table}")
