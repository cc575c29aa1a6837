from django.urls import path

from projects.runs import goal_views, views

app_name = "runs"
urlpatterns = [
    path("projects/<int:pk>/goal/", goal_views.goal, name="goal"),
    path("projects/<int:pk>/goal/edit/", goal_views.edit_goal, name="edit-goal"),
    path("projects/<int:pk>/runs/", views.runs, name="list"),
    path("splits/<int:pk>/baseline/", views.train_baseline, name="baseline"),
    path("splits/<int:pk>/remedy/", views.apply_remedy, name="remedy"),
    path("splits/<int:pk>/runs/new/", views.new_run, name="new"),
    path("runs/<int:pk>/", views.run, name="detail"),
    path("runs/<int:pk>/charts/<slug:name>.svg", views.chart, name="chart"),
    path("runs/<int:pk>/test/", views.reveal_test_score, name="reveal"),
]
