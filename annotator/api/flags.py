"""Flags, and what the editor shows of the team's work on a document."""

from django.db.models import QuerySet
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.fields import caller, id_field
from annotator.api.paging import NewestFirst
from annotator.corpora.access import require
from annotator.corpora.models import Role
from annotator.curation.sets import set_for
from annotator.team.adjudication import authors_by_mark
from annotator.team.blind import STAGES, pair_of, stage_of
from annotator.team.flags import LONGEST_TEXT, answer, askable, flag_for, raise_flag, visible_flags
from annotator.team.models import Assignment, Flag


class ReplySerializer(s.Serializer):
    author = s.CharField()
    text = s.CharField()
    created_at = s.DateTimeField()


class FlagSerializer(s.Serializer):
    id = s.IntegerField(read_only=True)
    document = s.IntegerField(source="set.document_id", read_only=True)
    key = s.CharField(required=False, allow_blank=True, max_length=200, help_text="Of the item")
    start = s.IntegerField(required=False, min_value=0, help_text="Needed unless the item is confirmed")
    end = s.IntegerField(required=False, min_value=0)
    subject = s.CharField(read_only=True, help_text="What was flagged, in words")
    question = s.CharField(max_length=LONGEST_TEXT)
    author = s.CharField(read_only=True)
    addressee = s.CharField(required=False, allow_null=True, max_length=150, help_text="A username")
    created_at = s.DateTimeField(read_only=True)
    is_resolved = s.BooleanField(read_only=True)
    replies = ReplySerializer(many=True, read_only=True)
    answer_url = s.SerializerMethodField()

    def get_answer_url(self, flag: Flag) -> str:
        return reverse("api-answers", args=[flag.corpus_id, flag.pk])


class FlagAnswerSerializer(s.Serializer):
    text = s.CharField(required=False, allow_blank=True, max_length=LONGEST_TEXT)
    is_resolved = s.BooleanField(required=False)


class FlagFilter(s.Serializer):
    state = s.ChoiceField(["open", "resolved"], required=False)
    addressee = s.CharField(required=False, max_length=150)
    document = id_field(required=False)


class TeamworkSerializer(s.Serializer):
    assignee = s.CharField(allow_null=True)
    stage = s.ChoiceField(STAGES, allow_null=True, help_text="Where two annotate it blind")
    pair = s.ListField(child=s.CharField(), help_text="Those two")
    is_own_set = s.BooleanField(help_text="You are one of them, and see only your own work")
    only_by = s.DictField(
        child=s.CharField(), help_text="In adjudication: who alone made an item, by fingerprint"
    )
    colleagues = s.ListField(child=s.CharField(), help_text="Whom a flag can be addressed to")
    flags = FlagSerializer(many=True)


@extend_schema(tags=["flags"], summary="List a corpus's flags, newest first", parameters=[FlagFilter])
class FlagsView(ListAPIView):
    serializer_class = FlagSerializer
    pagination_class = NewestFirst
    queryset = Flag.objects.none()

    def get_queryset(self) -> QuerySet[Flag]:
        require(self.request.user, self.kwargs["corpus_id"], Role.VIEWER)
        wanted = FlagFilter().run_validation(self.request.query_params)
        conditions = {
            "is_resolved": {"open": False, "resolved": True}.get(wanted.get("state")),
            "addressee__username": wanted.get("addressee"),
            "set__document": wanted.get("document"),
        }
        flags = visible_flags(self.request.user, self.kwargs["corpus_id"])
        return flags.filter(**{name: value for name, value in conditions.items() if value is not None})


class RaiseView(APIView):
    @extend_schema(
        tags=["flags"],
        summary="Flag an item with a question (curator)",
        request=FlagSerializer,
        responses={201: FlagSerializer},
    )
    def post(self, request: Request, document_id: int) -> Response:
        annotation_set = set_for(request.user, document_id, Role.CURATOR)
        flag = raise_flag(annotation_set, caller(request), **FlagSerializer().run_validation(request.data))
        return Response(FlagSerializer(flag).data, 201)


class AnswersView(APIView):
    @extend_schema(
        tags=["flags"],
        summary="Answer, resolve or reopen a flag (curator)",
        request=FlagAnswerSerializer,
        responses=FlagSerializer,
    )
    def post(self, request: Request, corpus_id: int, flag_id: int) -> Response:
        flag = flag_for(request.user, corpus_id, flag_id, Role.CURATOR)
        answer(flag, caller(request), **FlagAnswerSerializer().run_validation(request.data))
        return Response(FlagSerializer(flag_for(request.user, corpus_id, flag_id, Role.CURATOR)).data)


class TeamworkView(APIView):
    @extend_schema(
        tags=["assignments"], summary="Who works on a document, and its flags", responses=TeamworkSerializer
    )
    def get(self, request: Request, document_id: int) -> Response:
        annotation_set = set_for(request.user, document_id)
        pair = pair_of(document_id)
        assignments = Assignment.objects.filter(set=annotation_set)
        flags = visible_flags(request.user, annotation_set.corpus_id).filter(set__document=document_id)
        teamwork = {
            "assignee": assignments.values_list("user__username", flat=True).first(),
            "stage": pair and stage_of(pair),
            "pair": [pair.first.owner, pair.second.owner] if pair else [],
            "is_own_set": annotation_set.owner_id is not None,
            "only_by": authors_by_mark(pair, annotation_set.corpus.schema) if pair and pair.merged_at else {},
            "colleagues": askable(annotation_set, caller(request)),
            "flags": flags.order_by("is_resolved", "start", "pk"),
        }
        return Response(TeamworkSerializer(teamwork).data)


urlpatterns = [
    path("corpora/<int:corpus_id>/flags/", FlagsView.as_view(), name="api-flags"),
    path("corpora/<int:corpus_id>/flags/<int:flag_id>/answers/", AnswersView.as_view(), name="api-answers"),
    path("documents/<int:document_id>/flags/", RaiseView.as_view(), name="api-flag"),
    path("documents/<int:document_id>/teamwork/", TeamworkView.as_view(), name="api-teamwork"),
]
