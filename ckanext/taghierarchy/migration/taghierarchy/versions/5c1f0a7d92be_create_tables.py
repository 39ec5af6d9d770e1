"""Create the tables for state, builds and rules."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "5c1f0a7d92be"
down_revision = None

TIMESTAMP = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "taghierarchy_state",
        sa.Column("id", sa.Integer, sa.CheckConstraint("id = 1"), primary_key=True),
        sa.Column("revision", sa.Text, nullable=False),
        sa.Column("changed", sa.Boolean, nullable=False, server_default="true"),
        sa.Column("forced", sa.Boolean, nullable=False, server_default="false"),
        sa.Column("options", sa.Text),
        sa.Column("job_id", sa.Text),
        sa.Column("queued_at", TIMESTAMP),
        sa.Column("started_at", TIMESTAMP),
        sa.Column("checked_at", TIMESTAMP),
        sa.Column("not_before", TIMESTAMP),
        sa.Column("progress", JSONB),
        sa.Column("error", JSONB),
    )
    op.execute("INSERT INTO taghierarchy_state (id, revision) VALUES (1, md5(random()::text))")
    op.create_table(
        "taghierarchy_build",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("created", TIMESTAMP, nullable=False, server_default=sa.func.now()),
        sa.Column("format", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("seconds", sa.Float, nullable=False),
        sa.Column("changes", JSONB),
        sa.Column("hierarchy", sa.LargeBinary, nullable=False),
        sa.Column("suggester", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "taghierarchy_rule",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("object", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created", TIMESTAMP, nullable=False),
        sa.Column("batch", sa.Text, index=True),
    )


def downgrade() -> None:
    for table in ("rule", "build", "state"):
        op.drop_table(f"taghierarchy_{table}")
