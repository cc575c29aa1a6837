from django.urls import include, path

from projects.semester import task_views, views
from projects.semester.roster import views as roster

in_a_course = [
    path("roster/", roster.roster, name="roster"),
    path("roster/import/", roster.import_roster, name="import"),
    path("links/", roster.links, name="links"),
    path("links.csv", roster.links_csv, name="links-csv"),
    path("teams/", views.teams, name="teams"),
    path("teams/leave/", views.leave_team, name="leave-team"),
    path("teams/<int:team>/join/", views.join_team, name="join-team"),
    path("teams/<int:team>/remove/", views.remove_team, name="remove-team"),
    path("staff/", views.staff, name="staff"),
    path("copy/", views.copy, name="copy"),
    path("grant-look/", task_views.grant_look, name="grant-look"),
    path("task/", task_views.task, name="task"),
    path("task/<int:task>/", task_views.task, name="task"),
    path("task/new/", task_views.choose_task, name="choose-task"),
    path("task/new/<int:split>/", task_views.publish_task, name="publish-task"),
]

app_name = "semester"
urlpatterns = [
    path("courses/<int:pk>/", include(in_a_course)),
    path("students/<int:pk>/", roster.student, name="student"),
    path("staff/<int:pk>/", views.staff_member, name="staff-member"),
]
