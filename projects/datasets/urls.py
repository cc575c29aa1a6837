from django.urls import path, re_path

from projects.datasets import revision_views, split_views, views

app_name = "datasets"
urlpatterns = [
    path("projects/<int:pk>/data/", views.datasets, name="list"),
    path("datasets/<int:pk>/", views.dataset, name="detail"),
    path("datasets/<int:pk>/rows/", views.rows, name="rows"),
    re_path(
        r"^datasets/(?P<pk>\d+)/rows\.(?P<format>csv|parquet)$", views.download, name="download"
    ),
    path("datasets/<int:pk>/delete/", views.delete, name="delete"),
    path("datasets/<int:pk>/add/", revision_views.add_upload, name="add"),
    path("datasets/<int:pk>/files/<int:place>/", revision_views.reading, name="reading"),
    path("datasets/<int:pk>/columns/<int:place>/", revision_views.column, name="column"),
    path("datasets/<int:pk>/splits/new/", split_views.new_split, name="new-split"),
    path("uploads/<int:pk>/", views.original, name="original"),
    path("splits/<int:pk>/", split_views.split, name="split"),
    path("splits/<int:pk>/use-all-columns/", split_views.use_all_columns, name="use-all"),
]
