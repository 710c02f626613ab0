"""Django's session store and sign-in backend, with their two queries for each request compiled once."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.prepared import prepared_first


@prepared_first
def _session(key: str) -> QuerySet[Session]:
    return Session.objects.filter(pk=key)


@prepared_first
def _active_user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        row = _session(self.session_key or "")
        return self.decode(row.session_data) if row and row.expire_date > timezone.now() else super().load()


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return _active_user(user_id)
