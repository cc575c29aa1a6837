from django.urls import path

from projects.teams import next_step_views, notification_views, views

app_name = "teams"
urlpatterns = [
    path("projects/new/", views.new_project, name="new"),
    path("projects/<int:pk>/edit/", views.edit_project, name="edit"),
    path("projects/<int:pk>/team/", views.team, name="team"),
    path("members/<int:pk>/role/", views.change_role, name="role"),
    path("members/<int:pk>/remove/", views.remove_member, name="remove"),
    path("invitations/<int:pk>/withdraw/", views.withdraw_invitation, name="withdraw"),
    path("next-steps/<int:pk>/", next_step_views.change_next_step, name="next-step"),
    path("notifications/", notification_views.notifications, name="notifications"),
    path("notifications/<int:pk>/", notification_views.follow, name="follow-notification"),
    path("notifications/mail/", notification_views.mail, name="notification-mail"),
]
