"""A dbt adapter for SQLite that can do no more than the integration test asks of it."""

import sqlite3
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from dbt.adapters.base import AdapterPlugin, BaseRelation
from dbt.adapters.contracts.connection import AdapterResponse, Credentials
from dbt.adapters.contracts.relation import Policy
from dbt.adapters.sql import SQLAdapter, SQLConnectionManager
from dbt_common.exceptions import DbtDatabaseError

sqlite3.register_converter("time", lambda text: datetime.fromisoformat(text.decode() + "+00:00"))


@dataclass
class LiteCredentials(Credentials):
    type = "lite"
    unique_field = "lite"

    def _connection_keys(self):
        return ("database",)


class LiteConnections(SQLConnectionManager):
    TYPE = "lite"

    @classmethod
    def open(cls, connection):
        connection.handle = sqlite3.connect(
            connection.credentials.database,
            isolation_level=None,
            detect_types=sqlite3.PARSE_COLNAMES,
            check_same_thread=False,
        )
        connection.state = "open"
        return connection

    @classmethod
    def get_response(cls, cursor):
        return AdapterResponse("OK")

    def cancel(self, connection):
        connection.handle.interrupt()

    @contextmanager
    def exception_handler(self, sql):
        try:
            yield
        except sqlite3.Error as error:
            raise DbtDatabaseError(str(error)) from error

    def add_query(self, sql, auto_begin=True, bindings=None, *arguments, **options):
        return super().add_query(sql, auto_begin, bindings or (), *arguments, **options)


@dataclass(frozen=True, eq=False, repr=False)
class LiteRelation(BaseRelation):
    include_policy: Policy = field(default_factory=lambda: Policy(database=False, schema=False))


class LiteAdapter(SQLAdapter):
    ConnectionManager = LiteConnections
    Relation = LiteRelation

    @classmethod
    def date_function(cls):
        return "datetime()"

    def list_schemas(self, database):
        return ["main"]

    def create_schema(self, relation):
        """SQLite has only the one."""

    def list_relations_without_caching(self, schema_relation):
        return []


Plugin = AdapterPlugin(LiteAdapter, LiteCredentials, str(Path(__file__).parent))
