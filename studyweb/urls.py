"""Every page needs a login unless its view says otherwise."""

from django.contrib.auth import views as auth
from django.urls import include, path
from django.views.generic import RedirectView

from studyweb.dashboard import accounts, reports
from studyweb.dashboard.throttle import ThrottledLogin
from studyweb.health import healthz
from studyweb.participation import arrival, errors, stages, trials

handler404, handler500 = errors.not_found, errors.server_error

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="overview")),
    path("healthz", healthz),
    path("s/<slug:slug>/", arrival.welcome, name="welcome"),
    path("p/<slug:token>/<int:position>/", trials.answer),
    path("p/<slug:token>/<int:position>/<str:name>", trials.media),
    path("p/<slug:token>/trial", trials.present),
    path("p/<slug:token>/withdraw/", stages.withdraw, name="withdraw"),
    path("p/<slug:token>/", stages.stage, name="stage"),
    path(
        "login/", auth.LoginView.as_view(template_name="dashboard/login.html", form_class=ThrottledLogin), name="login"
    ),
    path("login/<int:user>/<str:token>/", accounts.by_link, name="login-link"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("r/<slug:secret>/", reports.shared, name="shared"),
    path("dashboard/", include("studyweb.dashboard.urls")),
]
