from django.urls import path

from projects.tallies import batch_views, category_views, views, workbench
from projects.tallies.labels import views as labels
from projects.tallies.patterns import views as patterns

app_name = "tallies"
urlpatterns = [
    path("projects/<int:pk>/tallies/", views.tallies, name="list"),
    path("runs/<int:pk>/tallies/", views.start, name="start"),
    path("tallies/<int:pk>/", views.tally, name="detail"),
    path("tallies/<int:pk>/extend/", views.extend, name="extend"),
    path("tallies/<int:pk>/chart.svg", views.chart, name="chart"),
    path("tallies/<int:pk>/sheet.<slug:kind>", views.sheet, name="sheet"),
    path("tallies/<int:pk>/runs/<int:number>/", views.later_run, name="later"),
    path("tallies/<int:pk>/resume/", workbench.resume, name="resume"),
    path("tallies/<int:pk>/examples/<int:number>/", workbench.example, name="example"),
    path("tallies/<int:pk>/examples/<int:number>/mark/", workbench.mark, name="mark"),
    path("tallies/<int:pk>/cards/", workbench.cards, name="cards"),
    path("tallies/<int:pk>/categories/", workbench.new_category, name="new-category"),
    path("tallies/<int:pk>/grid/", batch_views.grid, name="grid"),
    path("tallies/<int:pk>/disagreements/", batch_views.disagreements, name="disagreements"),
    path("categories/<int:pk>/", category_views.category, name="category"),
    path("runs/<int:pk>/patterns/", patterns.patterns, name="patterns"),
    path("runs/<int:pk>/patterns/category/", patterns.category, name="rule-category"),
    path("runs/<int:pk>/rows/<int:row>/", patterns.row, name="row"),
    path("runs/<int:pk>/labels/", labels.start, name="labels"),
    path("labellings/<int:pk>/", labels.labelling, name="labelling"),
    path("labellings/<int:pk>/next/", labels.next_question, name="next-question"),
    path("labellings/<int:pk>/examples/<int:number>/", labels.question, name="question"),
    path("labellings/<int:pk>/fixes/", labels.accept, name="accept-fixes"),
    path("labellings/<int:pk>/close/", labels.close, name="close-study"),
    path("labellings/<int:pk>/references/", labels.adopt, name="adopt-levels"),
    path("datasets/<int:pk>/fixes/", labels.record, name="label-record"),
]
