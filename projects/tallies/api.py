from django.shortcuts import get_object_or_404
from django.urls import include, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.jobs.serializers import WorkedSerializer
from projects.tallies import categories, sampling
from projects.tallies.answer import answer_of
from projects.tallies.categories import Scheme
from projects.tallies.marking import Opinion, Stale, save_mark
from projects.tallies.models import Category, Item, Tally
from projects.teams.routes import Children, One, VisibleRoute


def _number(source: str, about: str = "") -> serializers.FloatField:
    return serializers.FloatField(source=source, allow_null=True, help_text=about)


class LineSerializer(serializers.Serializer[object]):
    id = serializers.IntegerField(source="category.pk")
    name = serializers.CharField(source="category.name")
    judged = serializers.IntegerField(source="ceiling.judged", default=0)
    count = serializers.FloatField(source="ceiling.count", default=0)
    share = _number("ceiling.share.value", "Of the errors. For a quantity, of the loss.")
    low = _number("ceiling.share.low")
    high = _number("ceiling.share.high")
    ceiling = _number("ceiling.left.value", "The error left if the category were fixed.")
    ceiling_low = _number("ceiling.left.low")
    ceiling_high = _number("ceiling.left.high")
    agreement = serializers.FloatField(allow_null=True)


class AnswerSerializer(serializers.Serializer[object]):
    reviewed = serializers.IntegerField(help_text="Items that anyone has marked.")
    metric = serializers.CharField(source="dev.metric.name", help_text="That of the ceilings.")
    dev_error = serializers.FloatField(source="dev.error")
    categories = LineSerializer(source="dev.lines", many=True)
    train_dev = LineSerializer(source="train_dev.lines", many=True, allow_null=True)
    clear_leader = serializers.BooleanField(source="dev.lead.clear", allow_null=True)
    agreement = serializers.FloatField(allow_null=True, help_text="Krippendorff's alpha.")
    disputed = serializers.ListField(child=serializers.IntegerField(), help_text="Item numbers.")


class TallySummarySerializer(WorkedSerializer):
    run = serializers.IntegerField(source="run_id")
    label = serializers.CharField()  # type: ignore[assignment]


class TallySerializer(TallySummarySerializer):
    items = serializers.ListField(source="item_ids", child=serializers.IntegerField())


class AnsweredTallySerializer(TallySerializer, AnswerSerializer):
    """Only for the documentation: the two halves come from different objects."""


class NewTallySerializer(serializers.Serializer[object]):
    size = serializers.IntegerField(default=sampling.DEFAULT_SIZE)
    categories = serializers.ListField(child=serializers.CharField(), default=list)
    label = serializers.CharField(  # type: ignore[assignment]
        default="",
        allow_blank=True,
        trim_whitespace=False,
        help_text="One of several labels. Without it, an error is a row with any label wrong.",
    )


class ItemSerializer(serializers.Serializer[Item]):
    id = serializers.IntegerField()
    number = serializers.IntegerField()
    part = serializers.CharField()
    row = serializers.IntegerField(help_text="Its `id` among the run's predictions.")


class MoreItemsSerializer(serializers.Serializer[object]):
    size = serializers.IntegerField(default=sampling.DEFAULT_SIZE)
    part = serializers.ChoiceField(sampling.TALLIED, default="dev")


class MarkSerializer(serializers.Serializer[object]):
    categories = serializers.ListField(child=serializers.CharField())
    note = serializers.CharField(required=False, allow_blank=True)
    version = serializers.IntegerField(
        required=False,
        min_value=0,
        help_text="The version that this edits, 0 for none. If it is stale the answer is 409.",
    )


class CategorySerializer(serializers.Serializer[Category]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    rows = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        write_only=True,
        help_text="Row ids. The category then holds exactly these, and is not ticked.",
    )


class Tallies(Children):
    """A run's tallies. A new one draws a random sample of its dev errors."""

    queryset = Tally.objects.select_related("job")
    serializer_class = TallySummarySerializer
    parent_field = "run"

    @extend_schema(request=NewTallySerializer, responses={201: TallySerializer})
    def post(self, request: Request, pk: int) -> Response:
        tally = sampling.start_tally(self.parent, **self.sent(NewTallySerializer), by=self.user)
        return Response(TallySerializer(tally).data, status=201)


class OneTally(One):
    queryset = Tally.objects.select_related("job")
    serializer_class = AnsweredTallySerializer

    def get(self, request: Request, pk: int) -> Response:
        """The categories, with the one most worth fixing first."""
        tally = self.get_object()
        return Response({**TallySerializer(tally).data, **AnswerSerializer(answer_of(tally)).data})


class Items(Children):
    """The examples in the sample. POST draws more."""

    queryset = Item.objects.defer("stored_example")
    serializer_class = ItemSerializer
    parent_field = "tally"

    @extend_schema(request=MoreItemsSerializer, responses={201: TallySerializer})
    def post(self, request: Request, pk: int) -> Response:
        sampling.extend_tally(self.parent, **self.sent(MoreItemsSerializer), by=self.user)
        return Response(TallySerializer(self.parent).data, status=201)


class Categories(Children):
    """A tally's categories of error. POST adds one."""

    queryset = Category.objects.filter(merged_into=None).defer("rows")
    serializer_class = CategorySerializer
    parent_field = "tally"

    @extend_schema(responses={201: CategorySerializer})
    def post(self, request: Request, pk: int) -> Response:
        tally, sent = self.parent, self.sent(CategorySerializer)
        if "rows" in sent:
            return self.created(categories.add_category_of_rows(tally, **sent, by=self.user))
        return self.created(categories.add_category(tally, **sent, by=self.user))


class OwnMark(VisibleRoute):
    queryset = Item.objects.defer("stored_example")
    serializer_class = MarkSerializer

    def put(self, request: Request, pk: int, item_id: int) -> Response:
        """Your own mark on one item. It never changes anyone else's."""
        item = get_object_or_404(self.get_queryset(), tally=pk, pk=item_id)
        sent, scheme = self.sent(MarkSerializer), Scheme.of(item.tally)
        opinion = Opinion(scheme.ids_of(sent.pop("categories")), **sent)
        try:
            mark = save_mark(item, opinion, scheme, by=self.user)
        except Stale as stale:
            return Response({"version": [stale.message]}, status=409)
        saved = {"categories": scheme.names(mark), "note": mark.note, "version": mark.version}
        return Response({"id": mark.pk, **saved})


urlpatterns = [
    path("runs/<int:pk>/tallies/", Tallies.as_view()),
    path("tallies/<int:pk>/", OneTally.as_view()),
    path("tallies/<int:pk>/items/", Items.as_view()),
    path("tallies/<int:pk>/categories/", Categories.as_view()),
    path("tallies/<int:pk>/marks/<int:item_id>/", OwnMark.as_view()),
    path("", include("projects.tallies.patterns.api")),
    path("", include("projects.tallies.labels.api")),
]
