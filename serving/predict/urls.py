from django.urls import path

from serving.predict import views

urlpatterns = [
    path("<slug:slug>/predict", views.Predict.as_view()),
    path("healthz", views.healthz),
]

handler404 = views.not_found
handler500 = "rest_framework.exceptions.server_error"
