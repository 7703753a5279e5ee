"""Everything that an operator may set is an environment variable: see docs/operating.md."""

import sys
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from django.utils.csp import CSP

from project.secret import home_secret

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates, static files, translations and npm's files inside the package.
BASE_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
HOME = Path(env("PREGAO_HOME", default="") or platformdirs.user_data_dir("pregao")).resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = env.bool("PREGAO_DEBUG", default="runserver" in sys.argv)
SECRET_KEY = env("PREGAO_SECRET_KEY", default="") or home_secret(HOME)
REDIS_URL = env("REDIS_URL", default="")
REDIS_PREFIX = env("PREGAO_REDIS_PREFIX", default="pregao")
EMBEDDED = not REDIS_URL
PUBLIC_URL = env("PREGAO_PUBLIC_URL", default="").rstrip("/")
PUBLIC_ORIGINS = [PUBLIC_URL.lower()] if PUBLIC_URL else []  # Those of tunnels and proxies.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("PREGAO_HOSTS", default=[])]
ALLOWED_HOSTS += [urlsplit(each).hostname for each in PUBLIC_ORIGINS]
# Whose X-Forwarded-For is believed, besides this computer's own.
PROXIES = [ip_network(each.strip(), False) for each in env.list("PREGAO_PROXIES", default=[])]
SECURE_PROXY_SSL_HEADER = ("PUBLIC_SCHEME", "https")  # Set by our middleware. No client can.
# Private hosts, each with or without a port, that flows and notifications may call.
OUTBOUND_ALLOWED = env("PREGAO_OUTBOUND_ALLOWED", default="").lower().replace(",", " ").split()
# Databases that hosts' flows may read: PREGAO_FLOW_DATABASE_SCHOOL=postgres://… is "school".
FLOW_DATABASES = {
    name.removeprefix("PREGAO_FLOW_DATABASE_").lower(): url
    for name, url in env.ENVIRON.items()
    if name.startswith("PREGAO_FLOW_DATABASE_")
}

OWN_APPS = ["realtime", "accounts", "market", "games", "reports", "charts", "flows"]
INSTALLED_APPS = [
    *(f"apps.{name}" for name in reversed(OWN_APPS)),  # So a later app can extend a command.
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular_sidecar",
]
if "runserver" in sys.argv:
    INSTALLED_APPS.insert(0, "daphne")  # Importing Twisted would slow every other command.

MIDDLEWARE = [
    "apps.accounts.proxy.public_origin_middleware",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "apps.realtime.health.OutageMiddleware",
]
ROOT_URLCONF = "project.urls"
ASGI_APPLICATION = "project.asgi.application"
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.csp",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "pregao.sqlite3",
    "OPTIONS": {
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000;"
            "PRAGMA secure_delete=ON"  # Or a deleted match would stay in free pages, and backups.
        ),
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    },
}
database: dict[str, Any] = env.db() if env("DATABASE_URL", default="") else SQLITE
if "postgresql" in database["ENGINE"]:
    # Parsing and planning the same few statements is a quarter of PostgreSQL's work.
    prepared = {"server_side_binding": True, "prepare_threshold": 5}
    database["OPTIONS"] = {"connect_timeout": 3} | prepared | database.get("OPTIONS", {})
# Connections can be kept because requests run on a small fixed pool of threads.
DATABASES = {"default": database | {"CONN_MAX_AGE": None}}

CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "apps.realtime.memory_layer.MemoryLayer",
        "CONFIG": {"capacity": 1_000_000},  # By default it drops the 101st message.
    }
    if EMBEDDED
    else {
        "BACKEND": "apps.realtime.redis_layer.RedisLayer",
        "CONFIG": {"address": REDIS_URL, "prefix": REDIS_PREFIX},
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.accounts.authentication.HostTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["apps.accounts.api.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["apps.accounts.api.JsonRenderer"],
    "EXCEPTION_HANDLER": "apps.accounts.api.handle_error",
}

# Where `fetch_market` goes. An empty address switches a source off.
MARKET_SERVICES = {
    name: env(f"PREGAO_{name.upper()}_URL", default=url).rstrip("/")
    for name, url in {
        "yahoo": "https://query2.finance.yahoo.com",
        "cotahist": "https://bvmf.bmfbovespa.com.br/InstDados/SerHist",
        "b3_events": "https://sistemaswebb3-listados.b3.com.br/listedCompaniesProxy/CompanyCall",
        "bcb": "https://api.bcb.gov.br",
        "tesouro": "https://www.tesourotransparente.gov.br/ckan/dataset/"
        "df56aa42-484a-4a59-8184-7676580c81e3/resource/796d2059-14e9-44e3-80c9-2d9e30b405c1/download",
    }.items()
}
# Live feeds: see docs/desk.md. None is called until a desk or a match chooses it.
YAHOO_STREAM_URL = env(
    "PREGAO_YAHOO_STREAM_URL", default="wss://streamer.finance.yahoo.com/?version=2"
)
BRAPI_URL = env("PREGAO_BRAPI_URL", default="https://brapi.dev").rstrip("/")
BRAPI_TOKEN = env("PREGAO_BRAPI_TOKEN", default="")
BRAPI_RANGE = env("PREGAO_BRAPI_RANGE", default="3mo")
BRAPI_SECONDS = env.float("PREGAO_BRAPI_SECONDS", default=60)
SCHWAB_APP_KEY = env("PREGAO_SCHWAB_APP_KEY", default="")
SCHWAB_APP_SECRET = env("PREGAO_SCHWAB_APP_SECRET", default="")
SCHWAB_CALLBACK = env("PREGAO_SCHWAB_CALLBACK", default="https://127.0.0.1")
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

LANGUAGE_CODE = "pt-br"
LANGUAGES = [("pt-br", "Português"), ("en", "English")]
LOCALE_PATHS = sorted(path for path in (BASE_DIR / "locale").glob("*") if path.is_dir())
TIME_ZONE = "America/Sao_Paulo"

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    BASE_DIR / "static",
    ("vendor/htmx", BASE_DIR / "node_modules/htmx.org/dist"),
    ("vendor/plex", BASE_DIR / "node_modules/@fontsource-variable/ibm-plex-sans/files"),
    ("vendor/lightweight-charts", BASE_DIR / "node_modules/lightweight-charts/dist"),
]

if not EMBEDDED and PUBLIC_URL.startswith("https:"):  # An embedded one is also used on localhost.
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 180 * 24 * 3600  # Under the year that browsers' preload lists ask for.
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:"],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

METRICS_ADDRESS = env("PREGAO_METRICS", default="")
LOG_FORMAT = env("PREGAO_LOG_FORMAT", default="plain" if EMBEDDED else "json")
LOG_FORMATS = {
    "plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"},
    "json": {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "fmt": ["levelname", "name", "message", "process", "threadName"],
        "timestamp": True,
    },
}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"chosen": LOG_FORMATS[LOG_FORMAT]},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "chosen"}},
    "root": {"handlers": ["console"], "level": "INFO" if DEBUG else "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "INFO" if DEBUG else "ERROR"},
        "asyncio": {"level": "DEBUG" if DEBUG else "WARNING"},
    },
}
