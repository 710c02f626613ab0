"""Queries that are compiled once, for the calls that every editor makes all day.

Django takes several times as long to build and compile a small query as the database takes to answer it,
and PostgreSQL's share is mostly planning.

Decorate a function that returns a queryset. It may use its arguments (whole numbers, text or None) only as
values to filter by, since it is run with stand-ins, once for each combination of their types.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet

_Arguments = ParamSpec("_Arguments")
_Model = TypeVar("_Model", bound=Model)
_LARGEST_INTEGER = 2**63 - 1


class _Statement:
    def __init__(self, build: Callable[..., QuerySet[Any, Any]], types: tuple[type, ...]) -> None:
        stand_ins = [
            {int: 2**31 - 1 - place, str: f"argument {place}", type(None): None}[kind]
            for place, kind in enumerate(types)
        ]
        queryset = build(*stand_ins)
        self.model = queryset.model
        self._compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self._sql, self._values = self._compiler.as_sql()
        except EmptyResultSet:
            self._sql, self._values = "", ()
        self._places = {value: place for place, value in enumerate(stand_ins)}

    def rows(self, arguments: tuple[Any, ...]) -> list[Any]:
        # Such a number can come from a URL. No row holds it, and SQLite would refuse it.
        if not self._sql or any(type(each) is int and abs(each) > _LARGEST_INTEGER for each in arguments):
            return []
        values = [arguments[self._places[each]] if each in self._places else each for each in self._values]
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                # Django's cursor writes the values into the statement, which is then planned each time.
                cursor.cursor = connection.Database.Cursor(connection.connection)  # type: ignore[attr-defined]
            cursor.execute(self._sql, values)
            return list(self._compiler.results_iter([cursor.fetchall()], tuple_expected=True))


_statement = lru_cache(maxsize=512)(_Statement)


def prepared_rows(build: Callable[_Arguments, QuerySet[Any, Any]]) -> Callable[_Arguments, list[Any]]:
    """For a `values_list`. Each row is a tuple."""

    def run(*arguments: Any) -> list[Any]:
        return _statement(build, tuple(map(type, arguments))).rows(arguments)

    return run  # type: ignore[return-value]


def prepared_first(build: Callable[_Arguments, QuerySet[_Model]]) -> Callable[_Arguments, _Model | None]:
    """For whole objects of one table."""

    def first(*arguments: Any) -> QuerySet[_Model]:
        return build(*arguments)[:1]  # type: ignore[call-arg]

    def run(*arguments: Any) -> _Model | None:
        statement = _statement(first, tuple(map(type, arguments)))
        names = [field.attname for field in statement.model._meta.concrete_fields]
        found = (statement.model.from_db(DEFAULT_DB_ALIAS, names, row) for row in statement.rows(arguments))
        return next(found, None)

    return run  # type: ignore[return-value]
