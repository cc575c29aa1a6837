from django.urls import path

from projects.accounts import views

app_name = "accounts"
urlpatterns = [
    path("account/", views.account, name="account"),
    path("account/tokens/", views.new_token, name="new-token"),
    path("account/tokens/revoke/", views.revoke_tokens, name="revoke-tokens"),
    path("join/<slug:token>/", views.join, name="join"),
]
