"""Looking up projects, their teams and tokens."""

import hashlib

from django.db.models import QuerySet
from django.utils import timezone

from labeling.errors import Refused
from labeling.prepared import prepared
from labeling.projects.models import Member, Project, Role, Token


def project_named(slug: str) -> Project:
    """For commands, whose user already has the database. Every other door goes through `labeling.access`."""
    try:
        return Project.objects.get(slug=slug)
    except Project.DoesNotExist:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)[:20])
        hint = f"The projects are: {known}." if known else "import_solutions creates one."
        raise Refused(f"There is no project {slug!r}. {hint}") from None


def active_team(project: Project) -> QuerySet[Member]:
    """Those who may review at present."""
    return project.members.filter(role__in=[Role.LEAD, Role.REVIEWER], removed_at=None, suspended_at=None)


def digest_token(secret: str) -> str:
    # A token is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


@prepared
def _token_with(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest)


def live_token(secret: str) -> Token | None:
    token = next(iter(_token_with(digest_token(secret))), None)
    if token is None:
        return None
    expired = token.expires_at is not None and token.expires_at <= timezone.now()
    return None if expired or token.revoked_at or not token.user.is_active else token
