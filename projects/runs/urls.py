from django.urls import path, re_path

from projects.runs import analysis_views, chart_views, goal_views, table_views, views
from projects.runs.inside import views as inside
from projects.runs.multitask import views as multitask
from projects.runs.onnx import views as onnx
from projects.runs.outside import views as outside
from projects.runs.private import views as private
from projects.runs.synthesis.views import synthesis
from projects.runs.transfer import views as transfer

app_name = "runs"
urlpatterns = [
    path("projects/<int:pk>/goal/", goal_views.goal, name="goal"),
    path("projects/<int:pk>/goal/edit/", goal_views.edit_goal, name="edit-goal"),
    path("projects/<int:pk>/runs/", table_views.runs, name="list"),
    path("projects/<int:pk>/runs.<slug:kind>", table_views.export, name="export"),
    path("projects/<int:pk>/runs/star/", table_views.star, name="star"),
    path("projects/<int:pk>/runs/compare/", table_views.compare, name="compare"),
    path("projects/<int:pk>/pipelines/", analysis_views.pipelines, name="pipelines"),
    path("splits/<int:pk>/baseline/", views.train_baseline, name="baseline"),
    path("splits/<int:pk>/remedy/", views.apply_remedy, name="remedy"),
    path("splits/<int:pk>/runs/new/", views.new_run, name="new"),
    path("splits/<int:pk>/synthesis/", synthesis, name="synthesis"),
    path("projects/<int:pk>/notebook/", outside.notebook, name="notebook"),
    path("projects/<int:pk>/figures/", outside.figures, name="figures"),
    path("splits/<int:pk>/predictions/", outside.send, name="send"),
    re_path(
        r"^splits/(?P<pk>\d+)/rows\.(?P<format>csv|parquet)$", outside.download, name="split-rows"
    ),
    *private.urlpatterns,
    *onnx.urlpatterns,
    path("client/<str:name>", outside.client, name="client"),
    path("runs/<int:pk>/", views.run, name="detail"),
    path("runs/<int:pk>/label/", multitask.label, name="label"),
    *inside.urlpatterns,
    *transfer.urlpatterns,
    path("runs/<int:pk>/scores/", views.scores, name="scores"),
    path("runs/<int:pk>/analyses/", analysis_views.run_analyses, name="analyses"),
    path("runs/<int:pk>/note/", table_views.annotate, name="annotate"),
    path("runs/<int:pk>/charts/<slug:name>.svg", chart_views.chart, name="chart"),
    path("runs/<int:pk>/test/", views.reveal_test_score, name="reveal"),
    path("analyses/<int:pk>/", analysis_views.analysis, name="analysis"),
    path("analyses/<int:pk>/<slug:name>.svg", chart_views.analysis_chart, name="analysis-chart"),
]
