"""Anyone's own account, and the pages that invitations and reset links lead to."""

from datetime import timedelta
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth import login, password_validation, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import UsernameField
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from labeling.admin.pages import form_page, posted
from labeling.errors import Refused
from labeling.projects import accounts
from labeling.projects.actions import issue_token, revoke_token
from labeling.projects.models import Invitation, PasswordReset, User

NEW_PASSWORD = forms.PasswordInput({"autocomplete": "new-password"})


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100)
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(7, "In a week"), (90, "In 90 days"), (365, "In a year"), (0, "Never")],
        coerce=int,
        initial=90,
    )


class PasswordForm(forms.Form):
    password = forms.CharField(
        label="New password", strip=False, widget=NEW_PASSWORD, help_text="At least 8 characters, and not a common one."
    )
    repeated = forms.CharField(label="The same again", strip=False, widget=NEW_PASSWORD)

    def __init__(self, owner: str = "", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.owner = owner

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        password_validation.validate_password(password, User(username=self.cleaned_data.get("username", self.owner)))
        if password != self.data.get("repeated"):
            raise forms.ValidationError("The two passwords differ.")
        return password


class NewcomerForm(PasswordForm):
    username = UsernameField(
        label="User name", max_length=150, help_text="Letters, digits and @ . + - _. Exports show a pseudonym instead."
    )
    field_order = ["username"]


@login_required
def show_account(request: HttpRequest) -> HttpResponseBase:
    user = cast(User, request.user)

    def show(form: TokenForm, secret: str = "") -> HttpResponseBase:
        context: dict[str, Any] = {"tokens": user.tokens.filter(revoked_at=None).order_by("-pk"), "now": timezone.now()}
        return form_page(
            request, "Your account", form, save, template="accounts/account.html", secret=secret, **context
        )

    def save(form: TokenForm) -> HttpResponseBase:
        days = form.cleaned_data["days"]
        expires_at = timezone.now() + timedelta(days=days) if days else None
        return show(TokenForm(), issue_token(user, form.cleaned_data["name"], expires_at))

    return show(TokenForm(**posted(request)))


@login_required
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(get_object_or_404(cast(User, request.user).tokens, pk=token_id))
    messages.success(request, "The token no longer works.")
    return redirect("account")


def join(request: HttpRequest, secret: str) -> HttpResponseBase:
    try:
        invitation = accounts.find_link(Invitation, secret)
    except Refused as refusal:
        return _spent(request, refusal)
    user = request.user if isinstance(request.user, User) else None
    renewing = user is not None and accounts.needs_new_password(user, invitation.project)

    def save(form: forms.Form) -> str:
        password = form.cleaned_data.get("password", "")
        if user:
            update_session_auth_hash(request, accounts.join_with_account(invitation, user, password))
        else:
            _sign_in(request, accounts.join_as_newcomer(invitation, form.cleaned_data["username"], password))
        messages.success(request, f"You have joined {invitation.project}.")
        return reverse("home")

    if user is None:
        form: forms.Form = NewcomerForm(**posted(request))
    else:
        form = PasswordForm(user.username, **posted(request)) if renewing else forms.Form(**posted(request))
    context: dict[str, Any] = {"template": "accounts/join.html", "invitation": invitation, "renewing": renewing}
    return form_page(request, f"Join {invitation.project}", form, save, **context)


def reset_password(request: HttpRequest, secret: str) -> HttpResponseBase:
    try:
        reset = accounts.find_link(PasswordReset, secret)
    except Refused as refusal:
        return _spent(request, refusal)

    def save(form: PasswordForm) -> str:
        _sign_in(request, accounts.finish_reset(reset, form.cleaned_data["password"]))
        messages.success(request, "Your password is changed.")
        return reverse("home")

    form = PasswordForm(reset.user.username, **posted(request))
    return form_page(request, f"A new password for {reset.user}", form, save, template="accounts/reset.html")


def _sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend="labeling.projects.sessions.ModelBackend")


def _spent(request: HttpRequest, refusal: Refused) -> HttpResponse:
    return render(request, "accounts/spent.html", {"reason": refusal}, status=404)


urlpatterns = [
    path("me/", never_cache(show_account), name="account"),
    path("tokens/<int:token_id>/revoke/", revoke, name="token_revoke"),
    path("join/<slug:secret>/", never_cache(join), name="join"),
    path("reset/<slug:secret>/", never_cache(reset_password), name="reset_password"),
]
