from django.urls import include, path

from projects.reviews.views import plan, review, snapshots, team

in_a_course = [
    path("milestones/", plan.plan, name="plan"),
    path("milestones/new/", plan.new_milestone, name="new-milestone"),
    path("saved-comments/<int:comment>/remove/", plan.forget_comment, name="forget-comment"),
    path("gradebook/", plan.gradebook, name="gradebook"),
    path("gradebook.<slug:kind>", plan.gradebook, name="gradebook"),
]
in_a_team = [
    path("", team.milestones, name="team"),
    path("<int:milestone>/", review.work, name="work"),
    path("<int:milestone>/versions/<int:version>/", review.work, name="version"),
    path("<int:milestone>/submit/", team.submit, name="submit"),
    path("<int:milestone>/extend/", review.extend, name="extend"),
]

app_name = "reviews"
urlpatterns = [
    path("courses/<int:pk>/", include(in_a_course)),
    path("projects/<int:pk>/milestones/", include(in_a_team)),
    path("milestones/<int:pk>/", plan.milestone, name="milestone"),
    path("milestones/<int:pk>/edit/", plan.edit_milestone, name="edit-milestone"),
    path("milestones/<int:pk>/release/", plan.release_all, name="release-all"),
    path("milestones/<int:pk>/peers/", plan.assign_peers, name="assign-peers"),
    path("submissions/<int:pk>/comments/", snapshots.comment, name="comment"),
    path("submissions/<int:pk>/charts/<slug:name>.svg", snapshots.chart, name="chart"),
    path("peer-reviews/<int:pk>/", snapshots.peer_review, name="peer-review"),
]
