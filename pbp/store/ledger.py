"""The ledger: one SQLite file that holds a game's history, keys and pending replies."""

import hashlib
import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pbp.errors import FileError
from pbp.play.entries import Entry, Event, public_view
from pbp.play.state import Value
from pbp.play.throwing import fingerprint
from pbp.store.old_scenes import SealedOfAnyAge, change_of
from pbp.store.records import PostRecord

Shape = TypeVar("Shape")
StoredValue: Any = Value
FILE_NAME = "ledger.sqlite"
FIRST_HASH = "0" * 64
_PATIENCE_SECONDS = 60
_APPLICATION_ID = 0x70627031  # "pbp1"

# Each item brings the file to the next version. Released items never change.
_MIGRATIONS = [
    [
        """CREATE TABLE entries (
            number INTEGER PRIMARY KEY, hash TEXT NOT NULL, public TEXT NOT NULL, sealed TEXT NOT NULL,
            post TEXT NOT NULL, position INTEGER NOT NULL, step INTEGER NOT NULL, changing INTEGER NOT NULL)""",
        "CREATE INDEX entries_by_post ON entries (post)",
        "CREATE INDEX entries_by_position ON entries (position, step)",
        "CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        "CREATE TRIGGER no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        "CREATE TABLE voided (number INTEGER PRIMARY KEY, by_entry INTEGER NOT NULL)",
        """CREATE TABLE posts (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, forum_id TEXT, author TEXT NOT NULL,
            digest TEXT NOT NULL, unsettled INTEGER NOT NULL, record TEXT NOT NULL)""",
        "CREATE UNIQUE INDEX posts_by_forum_id ON posts (forum_id) WHERE forum_id IS NOT NULL",
        "CREATE INDEX posts_by_digest ON posts (digest)",
        "CREATE INDEX posts_by_author ON posts (author)",
        "CREATE INDEX pastes_by_author ON posts (author) WHERE forum_id IS NULL",
        "CREATE INDEX unsettled_posts ON posts (id) WHERE unsettled",
        "CREATE TABLE sheets (character TEXT PRIMARY KEY, record TEXT NOT NULL)",
        """CREATE TABLE sheet_versions (
            character TEXT, stamp INTEGER, sheet TEXT NOT NULL, PRIMARY KEY (character, stamp))""",
        "CREATE TABLE keys (fingerprint TEXT PRIMARY KEY, secret BLOB NOT NULL, use TEXT NOT NULL)",
        "CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE rule_files (version TEXT PRIMARY KEY, files TEXT NOT NULL)",
        """CREATE TABLE outbox (
            id INTEGER PRIMARY KEY, post TEXT NOT NULL, state TEXT NOT NULL, head INTEGER NOT NULL,
            record TEXT NOT NULL)""",
        "CREATE INDEX outbox_by_post ON outbox (post)",
        "CREATE INDEX outbox_by_state ON outbox (state, head)",
        "CREATE VIRTUAL TABLE search USING fts5 (words, character, content = '', tokenize = 'unicode61')",
        "CREATE TABLE letters (id INTEGER PRIMARY KEY, record TEXT NOT NULL)",
    ],
    [
        "CREATE TABLE things (thing TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (thing, key))",
        "CREATE INDEX pastes_by_digest ON posts (digest) WHERE forum_id IS NULL",
    ],
]


def encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)


def decode(text: str, shape: type[Shape]) -> Shape:
    decoded: Shape = _decoder(shape).decode(text)  # type: ignore[arg-type]
    return decoded


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def chained(previous: str, public: str) -> str:
    return sha256(f"{previous}\n{public}")


@cache
def _empty_tables() -> bytes:
    """The workshop makes a ledger at every pause in typing, and copying tables is far quicker than making them."""
    with closing(sqlite3.connect(":memory:")) as database:
        for statements in _MIGRATIONS:
            database.executescript(";".join(statements))
        return database.serialize()


class Ledger:
    def __init__(self, path: Path | None) -> None:
        """Open the file, or make it. With no path, the ledger lives in memory."""
        self.path = path or Path(":memory:")
        with self._explained():
            if path and not path.exists():
                # It holds the keys, so other users of the computer must not read it.
                path.touch(0o600)
            self._db = sqlite3.connect(
                self.path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                if path:
                    self._prepare()
                else:
                    self._db.deserialize(_empty_tables())
                    self._make_first_keys()
            except BaseException:
                self._db.close()
                raise

    def _prepare(self) -> None:
        version = self._version()
        self._db.execute("PRAGMA synchronous = FULL")
        if version < len(_MIGRATIONS):
            self._use_write_ahead_log()
            with self.transaction():
                for statements in _MIGRATIONS[self._version() :]:
                    for statement in statements:
                        self._db.execute(statement)
                self._move_old_scene()
                if not self.rows("SELECT 1 FROM keys"):
                    self._make_first_keys()
                self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")

    def _make_first_keys(self) -> None:
        self.new_key("public")
        self.new_key("secret")

    def _move_old_scene(self) -> None:
        for key, text in self.rows("DELETE FROM state WHERE key GLOB 'scene/*' RETURNING key, value"):
            change = change_of(key.removeprefix("scene/"), None, text)
            self.put_value(change.thing, change.key, change.after)

    def _use_write_ahead_log(self) -> None:
        try:
            self._db.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock. Its holder is another pbp, which is making the same switch.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise

    def _version(self) -> int:
        [(version, application, tables)] = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        )
        if tables and application != _APPLICATION_ID:
            raise FileError(self.path, "is not a pbp ledger. Move it out of the game's folder.")
        if version > len(_MIGRATIONS):
            raise FileError(self.path, "was written by a newer pbp. Upgrade pbp to open this game.")
        return int(version)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error)
            remedy = (
                "Restore it from a backup."
                if type(error) is sqlite3.DatabaseError
                else "Check that the folder is writable and the disk is not full, and try again."
            )
            raise FileError(self.path, f"cannot be used ({reason}). Nothing was stored. {remedy}") from error

    def transaction(self, *, keep: bool = True) -> AbstractContextManager[None]:
        """Hold the write lock, and store all or nothing. Inside another transaction, it is part of that one."""
        return self._within("BEGIN IMMEDIATE", keep=keep)

    def snapshot(self) -> AbstractContextManager[None]:
        """Read the ledger as it is at one moment, with no lock."""
        return self._within("BEGIN", keep=False)

    @contextmanager
    def _within(self, begin: str, *, keep: bool) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        try:
            self._db.execute(begin)
            try:
                yield
                if keep:
                    self._db.execute("COMMIT")
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")
        except (sqlite3.DatabaseError, OSError):
            with self._explained():
                raise

    @contextmanager
    def transaction_if_free(self) -> Iterator[bool]:
        """Hold the write lock if nobody else does, and otherwise a snapshot. Tells which."""
        self._db.execute("PRAGMA busy_timeout = 0")
        with ExitStack() as stack:
            try:
                stack.enter_context(self.transaction())
                is_locked = True
            except FileError:
                stack.enter_context(self.snapshot())
                is_locked = False
            self._db.execute(f"PRAGMA busy_timeout = {_PATIENCE_SECONDS * 1000}")
            yield is_locked

    def rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.DatabaseError:
            with self._explained():
                raise

    def links(self) -> Iterator[tuple[int, str, str]]:
        """Yield each entry's number, its hash, and the public text that is hashed."""
        with self._explained():
            yield from self._db.execute("SELECT number, hash, public FROM entries ORDER BY number")

    def insert(self, query: str, *values: object) -> int:
        try:
            return self._db.execute(query, values).lastrowid or 0
        except sqlite3.DatabaseError:
            with self._explained():
                raise

    def others_writes(self) -> int:
        """A number that changes whenever another process has written."""
        return int(self.rows("PRAGMA data_version")[0][0])

    def copy_to(self, path: Path) -> None:
        """Write a whole copy. A second connection reads it, so that this one may hold the write lock meanwhile."""
        path.touch(0o600)
        with self._explained():
            source, copy = sqlite3.connect(self.path), sqlite3.connect(path)
            try:
                source.backup(copy)
            finally:
                source.close()
                copy.close()

    def get(self, key: str, shape: type[Shape]) -> Shape | None:
        found = self.rows("SELECT value FROM state WHERE key = ?", key)
        return decode(found[0][0], shape) if found else None

    def put(self, key: str, value: object) -> None:
        if value is None:
            self.rows("DELETE FROM state WHERE key = ?", key)
        else:
            self.rows("INSERT OR REPLACE INTO state VALUES (?, ?)", key, encode(value))

    def put_value(self, thing: str, key: str, value: Value | None) -> None:
        if value is None:
            self.rows("DELETE FROM things WHERE thing = ? AND key = ?", thing, key)
        else:
            self.rows("INSERT OR REPLACE INTO things VALUES (?, ?, ?)", thing, key, encode(value))

    def new_key(self, use: str) -> None:
        key = secrets.token_bytes(32)
        self.rows("UPDATE keys SET use = 'retired' WHERE use = ?", use)
        self.rows("INSERT INTO keys VALUES (?, ?, ?)", fingerprint(key), key, use)

    def keys(self) -> dict[str, bytes]:
        """Give every key by its fingerprint, and those in use by "public" and "secret" too."""
        keys = {}
        for printed, key, use in self.rows("SELECT fingerprint, secret, use FROM keys"):
            keys[printed] = key
            if use != "retired":
                keys[use] = key
        return keys

    def retired_keys(self) -> list[bytes]:
        return [key for (key,) in self.rows("SELECT secret FROM keys WHERE use = 'retired' ORDER BY rowid")]

    def head(self) -> tuple[int, str]:
        found = self.rows("SELECT number, hash FROM entries ORDER BY number DESC LIMIT 1")
        return found[0] if found else (0, FIRST_HASH)

    def hash_of(self, number: int) -> str | None:
        if not number:
            return FIRST_HASH
        found = self.rows("SELECT hash FROM entries WHERE number = ?", number)
        return found[0][0] if found else None

    def append(self, events: Sequence[Event], head: str) -> str:
        """Add entries after the one whose hash is `head`, and give the last one's hash."""
        for event in events:
            sealed, public = event.sealed, public_view(event.entry)
            sealed.salt = os.urandom(16).hex()
            sealed.entry = None if public is event.entry else event.entry
            sealed_text = encode(sealed)
            public.sealed = sha256(sealed_text)
            public_text = encode(public)
            head = chained(head, public_text)
            self.insert(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                event.number,
                head,
                public_text,
                sealed_text,
                event.entry.origin.post,
                sealed.position,
                sealed.step,
                bool(sealed.own_changes or sealed.wrote),
            )
            for number in sealed.voids:
                self.insert("INSERT INTO voided VALUES (?, ?)", number, event.number)
        return head

    def events(self, where: str, *values: object) -> list[Event]:
        """Read entries in full. `where` is the rest of an SQL query, and never holds users' text."""
        found = []
        for public, sealed_text in self.rows(f"SELECT public, sealed FROM entries WHERE {where}", *values):
            sealed = decode(sealed_text, SealedOfAnyAge)
            found.append(Event(sealed.entry or decode(public, Entry), sealed))
        return found

    def events_of(self, post: str) -> list[Event]:
        return self.events("post = ? ORDER BY number", post)

    def events_after(self, number: int, most: int) -> list[Event]:
        return self.events("number > ? ORDER BY number LIMIT ?", number, most)

    def post(self, key: str) -> PostRecord | None:
        """Find a post by its key or by its id on the forum."""
        # For an OR, SQLite would build a table each time.
        query = "SELECT record FROM posts WHERE key = ?1 UNION ALL SELECT record FROM posts WHERE forum_id = ?1"
        found = self.rows(query, key)
        return decode(found[0][0], PostRecord) if found else None

    def posts(self, where: str, *values: object) -> list[PostRecord]:
        decoder = _decoder(PostRecord)
        return [decoder.decode(record) for (record,) in self.rows(f"SELECT record FROM posts WHERE {where}", *values)]

    def posts_by(self, author: str, most: int) -> list[PostRecord]:
        """List an author's posts, the latest first."""
        return self.posts("author = ? ORDER BY id DESC LIMIT ?", author.casefold(), most)

    def latest_posts(self, most: int) -> list[PostRecord]:
        return self.posts("TRUE ORDER BY id DESC LIMIT ?", most)

    def pastes_by(self, author: str, most: int) -> list[PostRecord]:
        """List those of an author's posts that have no id on the forum, the latest first."""
        return self.posts("author = ? AND forum_id IS NULL ORDER BY id DESC LIMIT ?", author.casefold(), most)

    def has_paste(self, author: str, digest: str) -> bool:
        """Tell whether any post with no id on the forum is by this author or by nobody, or has these words."""
        # For `author IN (?, '')`, SQLite would build a table each time.
        query = """SELECT 1 FROM posts INDEXED BY pastes_by_author WHERE forum_id IS NULL AND author = ?
            UNION ALL SELECT 1 FROM posts INDEXED BY pastes_by_author WHERE forum_id IS NULL AND author = ''
            UNION ALL SELECT 1 FROM posts WHERE digest = ? AND forum_id IS NULL LIMIT 1"""
        return bool(self.rows(query, author.casefold(), digest))

    def posts_saying(self, digest: str, most: int, *, pastes_only: bool) -> list[PostRecord]:
        """List the posts with these words, the latest first."""
        return self.posts(
            "digest = ? AND (NOT ? OR forum_id IS NULL) ORDER BY id DESC LIMIT ?", digest, pastes_only, most
        )

    def has_done_since(self, record: PostRecord) -> bool:
        """Tell whether a request has been carried out in any later post by the same author."""
        query = """SELECT 1 FROM posts, json_each(posts.record, '$.requests') AS request
            WHERE author = ? AND posts.id > (SELECT id FROM posts WHERE key = ?)
            AND json_extract(request.value, '$.state') = 'done' LIMIT 1"""
        return bool(self.rows(query, record.author.casefold(), record.key))

    def unsettled_posts(self, most: int) -> list[PostRecord]:
        return self.posts("unsettled ORDER BY id DESC LIMIT ?", most)

    def save_post(self, record: PostRecord) -> None:
        self.insert(
            """INSERT INTO posts VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (key)
            DO UPDATE SET forum_id = ?2, author = ?3, digest = ?4, unsettled = ?5, record = ?6""",
            record.key,
            record.forum_id or None,
            record.author.casefold(),
            record.digest,
            bool(record.open_problems()),
            encode(record),
        )

    def forget_post(self, record: PostRecord) -> None:
        self.rows("DELETE FROM posts WHERE key = ?", record.key)
