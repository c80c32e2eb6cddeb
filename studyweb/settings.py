"""Django's settings, all from the environment. With nothing set, the site is private and needs no server."""

import os
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from paintjury.errors import PaintjuryError
from paintjury.extras import require_extra
from studyweb.home import private_file, private_home, public_url, secret_key

HOME = private_home()
PACKAGE = Path(__file__).parent
PUBLIC_URL = public_url()
HTTPS = bool(PUBLIC_URL and PUBLIC_URL.startswith("https:"))

DEBUG = False
SECRET_KEY = secret_key()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).netloc.removesuffix(f":{urlsplit(PUBLIC_URL).port}"))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if HTTPS:  # which a proxy in front provides
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = urlsplit(PUBLIC_URL).netloc, ["^healthz$"]
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # A month: too short for browsers' preload lists, so a lab can take its name back.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "overview"
LOGOUT_REDIRECT_URL = "login"
PASSWORD_RESET_TIMEOUT = 24 * 3600  # how long a login link lasts
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_NUMBER_FILES = DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000
# All that `guards` lets through, apart from a dataset's upload.
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = 4 * 2**20

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "studyweb.catalogue",
    "studyweb.dashboard",
    "studyweb.jobs",
    "studyweb.studies",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "studyweb.guards.Guards",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "studyweb.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ]
        },
    }
]
TIME_ZONE = "UTC"
LOCALE_PATHS = [PACKAGE / "locale"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if _url := os.environ.get("DATABASE_URL"):
    if not _url.startswith(("postgres://", "postgresql://")):
        raise PaintjuryError("DATABASE_URL: must be like postgresql://user:password@host/name. Unset it for SQLite.")
    require_extra("server", "PostgreSQL", ["psycopg"])
    try:
        DATABASES = {"default": dj_database_url.parse(_url)}
    except ValueError as error:
        raise PaintjuryError("DATABASE_URL: can't be read. Percent-encode any / ? # or @ in its password.") from error
    # An acknowledged vote is on the disk, whatever the server's own default.
    _options = {"connect_timeout": 10, "options": "-c synchronous_commit=on"}
    DATABASES["default"]["OPTIONS"] = _options | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": private_file(HOME / "site.sqlite3")}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # FULL: an acknowledged vote survives a power cut. IMMEDIATE: writers queue up and never deadlock.
    # secure_delete: what a participant withdraws is overwritten.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }

BROKER_URL = os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{private_file(HOME / 'broker.sqlite3')}"
if BROKER_URL.startswith("redis"):
    require_extra("server", "Redis", ["redis"])
JOB_LEASE_SECONDS = float(os.environ.get("PAINTJURY_LEASE_SECONDS") or 30)

MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": {"BACKEND": "studyweb.storage.WholeFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_BUCKET := os.environ.get("PAINTJURY_S3_BUCKET", ""):  # boto3 reads its own AWS_ settings
    require_extra("server", "S3", ["storages", "boto3"])
    STORAGES["default"] = {"BACKEND": "studyweb.bucket.Bucket"}
STATIC_URL = "/static/"
STATICFILES_DIRS = [
    PACKAGE / "static",
    ("report", PACKAGE.parent / "analysis" / "output" / "assets"),
    ("plotly", str(files("plotly") / "package_data")),
]
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(message)s", "datefmt": "%H:%M:%S"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "huggingface_hub": {"level": "ERROR"}},
}
