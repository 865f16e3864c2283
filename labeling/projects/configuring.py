"""Changing a project's settings and its guideline from a form."""

from collections.abc import Mapping
from typing import Any

from django.db import models

from labeling.errors import Conflict
from labeling.projects.actions import audit, publish_guideline
from labeling.projects.locking import project_transaction
from labeling.projects.models import Guideline, Project, User


def apply_changes(row: models.Model, values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Save the values that differ from the stored ones, and return them as the audit log keeps them."""
    row.refresh_from_db()
    changes = {
        name: {"old": getattr(row, name), "new": new} for name, new in values.items() if getattr(row, name) != new
    }
    for name in changes:
        setattr(row, name, values[name])
    row.save(update_fields=list(changes))
    return changes


def change_settings(project: Project, values: Mapping[str, Any], actor: User | None) -> None:
    """Reviews already made keep the mode and the categories that they were made under."""
    with project_transaction(project.pk):
        if changes := apply_changes(project, values):
            audit(project.pk, actor, "project.settings_changed", **changes)


def check_base_version(base_version: int, current_version: int) -> None:
    if base_version != current_version:
        raise Conflict(
            f"Version {current_version} was published while you were writing. Copy your text, "
            "open this page again, and make your changes to that version."
        )


def revise_guideline(project: Project, text: str, base_version: int, actor: User | None) -> Guideline:
    """Publish an edit of `base_version`, unless someone else has published since."""
    text = "\n".join(text.strip().splitlines())
    with project_transaction(project.pk):
        current = project.guidelines.latest("version")
        if current.text.strip() == text:
            return current
        check_base_version(base_version, current.version)
        return publish_guideline(project, text, actor)
