"""Django settings, read from the environment. docs/operators/settings.md lists the variables."""

import os
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import django_stubs_ext
import environ
from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.core.exceptions import ImproperlyConfigured

from annotator.address import read_address
from annotator.assets import fingerprint
from annotator.datafolder import open_data_folder, read_secret_key
from annotator.environment import read_number, read_text, read_time_zone, read_url

django_stubs_ext.monkeypatch()
env = environ.Env()

SITE_DIR = Path(__file__).resolve().parent
DATA_DIR = open_data_folder(read_text("STEPMARK_DATA_DIR"))
MEDIA_ROOT = DATA_DIR / "files"

INSTALLED_APPS = [
    "annotator",
    "exports",
    "labeling",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.metrics.time_requests",
    "csp.middleware.CSPMiddleware",
    "labeling.api.errors.keep_error_shape",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "labeling.projects.throttling.remember_browser",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"
TIME_ZONE = read_time_zone("STEPMARK_TIME_ZONE")
USE_I18N = False

# Security

DEBUG = env.bool("STEPMARK_DEBUG", False)
SECRET_KEY = read_text("STEPMARK_SECRET_KEY") or read_secret_key(DATA_DIR)
ADDRESS = read_address(read_text("STEPMARK_URL"))
PUBLIC_ORIGIN = ADDRESS.origin
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *read_text("STEPMARK_ALLOWED_HOSTS").replace(",", " ").split()]
if PUBLIC_ORIGIN:
    ALLOWED_HOSTS.append(ADDRESS.host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_ORIGIN]
if ADDRESS.prefix:
    FORCE_SCRIPT_NAME = ADDRESS.prefix
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{ADDRESS.prefix}/"
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = ADDRESS.cookie_name("sessionid"), ADDRESS.cookie_name("csrftoken")
if ADDRESS.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = ADDRESS.host_and_port
    # Probes and scrapers ask each server directly.
    SECURE_REDIRECT_EXEMPT = [rf"^({re.escape(ADDRESS.prefix[1:])}/)?(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    # These two ask for HSTS on every subdomain and in browsers' built-in lists, which would bind other people's sites.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
METRICS_TOKEN = read_text("STEPMARK_METRICS_TOKEN")
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "style-src-attr": [UNSAFE_INLINE],  # KaTeX places its glyphs with style attributes.
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# Accounts

AUTH_USER_MODEL = "labeling.User"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = LOGIN_URL
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "labeling.projects.sessions.ModelBackend"]
SESSION_ENGINE = "labeling.projects.sessions"
# `serve` speaks no TLS, and has its port to itself, so https or a prefix means that a proxy stands in front of it.
PROXIES = read_number("STEPMARK_PROXIES", 1 if ADDRESS.scheme == "https" or ADDRESS.prefix else 0, least=0)
AXES_HANDLER = "labeling.projects.throttling.SignInLimits"
AXES_CLIENT_IP_CALLABLE = "labeling.projects.throttling.client_address"
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_LOCKOUT_CALLABLE = "labeling.projects.throttling.refuse_sign_in"

mail = read_url("STEPMARK_EMAIL_URL", env.email_url_config, env.EMAIL_SCHEMES, "smtp+tls://USER:PASSWORD@HOST:587")
SENDS_MAIL = bool(mail)
vars().update(mail)
DEFAULT_FROM_EMAIL = read_text("STEPMARK_EMAIL_FROM", f"stepmark@{ADDRESS.host or 'localhost'}")
EMAIL_TIMEOUT = 10

# Database

database = read_url(
    "DATABASE_URL", env.db_url_config, ["postgres", "postgresql", "sqlite"], "postgres://USER:PASSWORD@HOST:5432/NAME"
) or {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "stepmark.sqlite3"}
if database["ENGINE"] == "django.db.backends.sqlite3":
    database["OPTIONS"] = {
        # A writer takes the lock at BEGIN, where it can wait; an upgrade from reading fails at once.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
    }
DATABASES = {"default": {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, **database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the templates inside this package; a checkout has them beside it.
        "DIRS": [SITE_DIR / "templates" if (SITE_DIR / "templates").is_dir() else SITE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.address.name_csrf_cookie",
            ]
        },
    }
]
STATIC_VERSION = fingerprint(SITE_DIR.parent / "labeling" / "static", SITE_DIR.parent / "exports" / "static")
STATIC_URL = f"{ADDRESS.prefix}/static/{STATIC_VERSION}/"
STATIC_ROOT: Path | None = DATA_DIR / "static" / STATIC_VERSION
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}
if not DEBUG:
    WHITENOISE_IMMUTABLE_FILE_TEST = "^/static/"

# API

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["labeling.api.authentication.BearerAuthentication"],
    "EXCEPTION_HANDLER": "labeling.api.errors.describe_error",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "labeling.api.operations.IgnoreAccept",
    "DEFAULT_SCHEMA_CLASS": "labeling.api.schema.ContractSchema",
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Stepmark API",
    "DESCRIPTION": "Every request needs the header `Authorization: Bearer TOKEN`. Indexes start at 0.",
    "VERSION": "1",
    "SERVERS": [{"url": ADDRESS.prefix}] if ADDRESS.prefix else [],
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATION_PARAMETERS": False,
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
}

# Background work. A job's state is in the database; the broker only wakes workers.

REDIS_URL = read_text("REDIS_URL")
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
else:
    (DATA_DIR / "broker").mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT = "annotator.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(DATA_DIR / "broker")),
        "polling_interval": 0.05,
    }
    # No limit: at its limit, a polling worker stalls for two seconds.
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
JOB_SILENCE = timedelta(seconds=read_number("STEPMARK_JOB_SILENCE_SECONDS", 60))
CELERY_BEAT_SCHEDULE: dict[str, dict[str, Any]] = {
    # The old date makes each entry due at start-up.
    name: {"task": name, "schedule": 15, "options": {"expires": 60}, "last_run_at": datetime(2000, 1, 1, tzinfo=UTC)}
    for name in [
        "labeling.tasks.revive_jobs",
        "labeling.tasks.expire_leases",
        "labeling.tasks.keep_weights_current",
        "labeling.tasks.keep_evidence_current",
        "labeling.tasks.count_dashboards",
        "labeling.tasks.index_for_search",
        "labeling.tasks.steer_autopilots",
    ]
}
CELERY_BEAT_SCHEDULE["labeling.tasks.revive_jobs"]["schedule"] = min(JOB_SILENCE / 4, timedelta(seconds=15))

# Model servers. The list is JSON, which labeling.endpoints.servers reads, and it holds no keys.

MODEL_SERVERS = read_text("STEPMARK_MODEL_SERVERS")
TOKEN_BUDGET = read_number("STEPMARK_TOKEN_BUDGET", 10_000_000, least=0)

RUN_CODE = env.bool("STEPMARK_RUN_CODE", False)
SANDBOX_PYTHON = read_text("STEPMARK_SANDBOX_PYTHON")
SANDBOX_SECONDS = read_number("STEPMARK_SANDBOX_SECONDS", 10)
SANDBOX_MEGABYTES = read_number("STEPMARK_SANDBOX_MEGABYTES", 512, least=64)
LEAN = read_text("STEPMARK_LEAN")
LEAN_PATH = read_text("STEPMARK_LEAN_PATH")

# Processes

# Arrow's own allocator holds on to about 50 MB more, and is no faster on Parquet files.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
WEB_PROCESSES = read_number("STEPMARK_WEB_PROCESSES", min(os.cpu_count() or 1, 4))
WEB_THREADS = read_number("STEPMARK_WEB_THREADS", 4)
WORKER_PROCESSES = read_number("STEPMARK_WORKER_PROCESSES", 3)
LOG_LEVEL = read_text("STEPMARK_LOG_LEVEL", "WARNING").upper()
LOG_FORMAT = read_text("STEPMARK_LOG_FORMAT", "text" if sys.stderr.isatty() else "json").lower()
if LOG_LEVEL not in ("DEBUG", "INFO", "WARNING", "ERROR") or LOG_FORMAT not in ("json", "text"):
    raise ImproperlyConfigured(
        "STEPMARK_LOG_LEVEL is debug, info, warning or error. STEPMARK_LOG_FORMAT is json or text."
    )
# With debug off, Django's default sends errors to e-mail alone.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"class": "annotator.logs.JsonFormatter"},
        "text": {"class": "annotator.logs.TextFormatter", "format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL},
    "loggers": {"django": {"handlers": [], "level": "NOTSET"}, "django.request": {"level": "ERROR"}},
}
