"""Views that a page's script calls. Their errors are JSON, which the script tells apart from a proxy's or a crash."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from labeling.errors import Refused

View = Callable[..., HttpResponse]
Sent = TypeVar("Sent", bound=msgspec.Struct)


def background_view(view: View) -> View:
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        # A tab can outlive its session, and someone else may have signed in since.
        account = str(request.user.pk)
        if not request.user.is_authenticated or request.headers.get("Stepmark-Account", account) != account:
            return failure(401, "signed_out", "Sign in again to go on.")
        try:
            return view(request, **arguments)
        except (Http404, PermissionDenied):
            return failure(404, "closed", "You can no longer review in this project. Ask its lead.")
        except RequestDataTooBig:
            return failure(400, "refused", "This review is too long to be saved. Shorten its texts.")
        except Refused as error:
            return failure(400, "refused", str(error))

    return never_cache(gzip_page(require_POST(answer)))


def read_body(request: HttpRequest, shape: type[Sent], what: str) -> Sent:
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refused(f"{what} can't be read: {error}.") from error


def failure(status: int, code: str, detail: str, **more: object) -> JsonResponse:
    return JsonResponse({"code": code, "detail": detail, **more}, status=status)
