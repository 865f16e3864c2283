"""Django's sessions and accounts, with the two look-ups that begin every page request built once."""

from datetime import datetime
from typing import Any

from django.contrib.auth import backends
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from labeling.prepared import prepared
from labeling.projects.models import User


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for data in _live_session(self.session_key, timezone.now()):
            return self.decode(data)
        # Django's own way of forgetting a key that names no session.
        return super().load()


class ModelBackend(backends.ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next((user for user in _user(user_id) if self.user_can_authenticate(user)), None)


@prepared
def _live_session(key: str | None, now: datetime) -> QuerySet[Session, str]:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data", flat=True)


@prepared
def _user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id)
