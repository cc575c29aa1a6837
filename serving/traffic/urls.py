from django.urls import path

from serving.traffic import label_views, metrics, views

app_name = "traffic"

urlpatterns = [
    path("deployments/<int:pk>/live/", views.live, name="live"),
    path("deployments/<int:pk>/live/<slug:name>.svg", views.chart, name="chart"),
    path("deployments/<int:pk>/live/keeping/", views.keeping, name="keeping"),
    path("deployments/<int:pk>/live/samples/", views.draw, name="draw"),
    path("deployments/<int:pk>/live/datasets/", views.add_to_data, name="add"),
    path("samples/<int:pk>/", label_views.label, name="label"),
    path("samples/<int:pk>/rows/<int:row_id>/", label_views.label, name="label-row"),
    path("runs/<int:pk>/live-ladder.svg", views.ladder_chart, name="ladder"),
    path("metrics", metrics.metrics),
]
