"""The worker of django.py: a site as `startproject` makes it, with one view that saves an order.

Its arguments: FILE, and for a tracked file the PACKAGE's folder and the LIBRARY that it is to load.
"""

import io
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import HttpResponse
from django.test import Client
from django.urls import path

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
CSRF_TOKEN = "x" * 32

file, *tracking = sys.argv[1:]
is_new = not Path(file).exists()
options = {}
if tracking:
    sys.path.insert(0, tracking[0])
    vars(import_module("sqlite_behalf._library"))["FOLDER"] = Path(tracking[1]).resolve().parent
    options["factory"] = import_module("sqlite_behalf").Connection
    MIDDLEWARE.append("sqlite_behalf.django.ScopeMiddleware")
settings.configure(
    ALLOWED_HOSTS=["localhost"],
    DATABASES={
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": options}
    },
    DEBUG_PROPAGATE_EXCEPTIONS=True,
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")],
    MIDDLEWARE=MIDDLEWARE,
    ROOT_URLCONF=__name__,
    SECRET_KEY="for the benchmark",
)
application = get_wsgi_application()


class Order(models.Model):  # type: ignore[misc]
    customer, email, item, state, note, placed_at = (models.TextField() for _ in range(6))
    quantity = models.IntegerField(default=1)
    price = models.FloatField(default=9.5)

    class Meta:
        app_label = "shop"
        db_table = "orders"


def add_one(request: Any) -> Any:
    if not request.user.is_authenticated:
        raise PermissionError("the request has no user")
    order = Order.objects.get(pk=1)
    order.quantity += 1
    order.save()
    return HttpResponse()


urlpatterns = [path("", add_one)]


def log_in() -> str:
    """Fills a new file first. Returns the session's key."""
    users = import_module("django.contrib.auth.models").User.objects
    if is_new:
        call_command("migrate", verbosity=0)
        with connection.schema_editor() as editor:
            editor.create_model(Order)
        Order.objects.create()
        Client().force_login(users.create_user("alice"))
    return str(import_module("django.contrib.sessions.models").Session.objects.get().pk)


def post(session: str) -> None:
    """As a WSGI server does it. Closing the response closes the connection to the file."""
    request = {
        "REQUEST_METHOD": "POST",
        "HTTP_HOST": "localhost",
        "HTTP_COOKIE": f"sessionid={session}; csrftoken={CSRF_TOKEN}",
        "HTTP_X_CSRFTOKEN": CSRF_TOKEN,
        "wsgi.input": io.BytesIO(),
    }
    response = application(request, lambda status, headers: None)
    response.close()
    if response.status_code != 200 or connection.connection is not None:
        raise RuntimeError(f"the answer is {response.status_code}, or the file was left open")


session = log_in()
for line in sys.stdin:
    start = time.process_time()
    for _ in range(int(line.split()[1])):
        post(session)
    print(time.process_time() - start, flush=True)
