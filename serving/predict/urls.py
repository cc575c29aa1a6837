from django.urls import path

from serving.predict import describing, views
from serving.traffic.recording.labels import Labels

urlpatterns = [
    path("<slug:slug>/predict", views.Predict.as_view()),
    path("<slug:slug>/labels", Labels.as_view()),
    path("<slug:slug>/openapi.json", describing.Document.as_view()),
    path("healthz", views.healthz),
]

handler404 = views.not_found
handler500 = "rest_framework.exceptions.server_error"
