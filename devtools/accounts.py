"""A site's first user, inserted directly into the database: each `ckan` command takes seconds."""

import secrets
import uuid
from dataclasses import dataclass

import jwt
from passlib.hash import pbkdf2_sha512

from devtools.storage import Storage


@dataclass(frozen=True)
class Account:
    id: str
    name: str
    password: str
    token: str


def create_sysadmin(storage: Storage, token_secret: str) -> Account:
    token_id = secrets.token_urlsafe()
    account = Account(
        id=str(uuid.uuid4()),
        name="admin",
        password=secrets.token_hex(8),
        token=jwt.encode({"jti": token_id}, token_secret, "HS256"),
    )
    with storage.transaction() as cursor:
        cursor.execute(
            """
            INSERT INTO "user" (id, name, email, password, created, sysadmin, state)
            VALUES (%s, %s, 'admin@example.com', %s, now(), true, 'active')
            """,
            (account.id, account.name, pbkdf2_sha512.hash(account.password)),
        )
        cursor.execute(
            "INSERT INTO api_token (id, name, user_id, created_at) VALUES (%s, 'dev', %s, now())",
            (token_id, account.id),
        )
    return account
