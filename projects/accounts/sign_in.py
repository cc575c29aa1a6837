"""The part of django-allauth that the site uses. It has no sign-up and no change of address."""

from allauth.account import urls
from allauth.socialaccount.providers.openid_connect.views import callback
from django.conf import settings
from django.urls import path

from projects.accounts import university

_ALWAYS = {
    "account_login",
    "account_logout",
    "account_inactive",
    "account_change_password",
    "account_set_password",
}

urlpatterns = [
    route
    for route in urls.urlpatterns
    if route.name in _ALWAYS
    or (settings.MAIL_CONFIGURED and route.name.startswith("account_reset_password"))
]
urlpatterns += [
    path("oidc/<slug:provider_id>/login/", university.start, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/login/callback/", callback, name="openid_connect_callback"),
]
