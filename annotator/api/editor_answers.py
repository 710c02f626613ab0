"""The shapes of editor_state.py's answers, for the OpenAPI schema."""

from rest_framework import serializers as s

from annotator.api.operations import ItemSerializer, Unreview
from mlcore.graph.edits import How


class ConfirmedItemSerializer(ItemSerializer):
    by = s.CharField(help_text="Who made it or last changed it")
    how = s.ChoiceField([how.value for how in How])
    standoff_id = s.CharField(required=False)


class SuggestedItemSerializer(ItemSerializer):
    score = s.FloatField(required=False, help_text="Absent for one that came from a file")


class StoredReviewSerializer(Unreview):
    key = s.CharField()
    layers = s.ListField(child=s.CharField())
    schema_version = s.IntegerField()
    except_types = s.ListField(child=s.CharField())


class OfferSerializer(s.Serializer):
    prediction = s.UUIDField(allow_null=True, help_text="Send it with edits that use these keys")
    engine = s.CharField()
    entity_engine = s.CharField()
    model_version = s.IntegerField(allow_null=True)
    revision = s.IntegerField()
    schema_version = s.IntegerField()
    tag = s.CharField()
    items = SuggestedItemSerializer(many=True, required=False)
    thresholds = s.DictField(child=s.FloatField(), help_text="The tuned least score of each layer")
    pending = s.BooleanField(help_text="A worker is predicting: ask again")
    newer = s.BooleanField(help_text="Ask without `prediction` for a newer model's suggestions")
    problem = s.CharField(help_text="Why the worker could not predict")


class PositionSerializer(s.Serializer):
    revision = s.IntegerField()
    schema_version = s.IntegerField()
    can_undo = s.BooleanField()
    can_redo = s.BooleanField()


class OpenDocumentSerializer(PositionSerializer):
    id = s.IntegerField()
    name = s.CharField()
    corpus = s.DictField(help_text="Its id and name")
    user = s.CharField()
    can_edit = s.BooleanField()
    text = s.CharField()
    sentences = s.ListField(child=s.ListField(child=s.IntegerField()), help_text="[start, end]")
    layers = s.ListField(child=s.CharField(), help_text="Those that a finished document is reviewed for")
    items = ConfirmedItemSerializer(many=True)
    reviews = StoredReviewSerializer(many=True)
    concept_names = s.DictField(child=s.CharField(), help_text="By resource:id, for links with no label")
    offer = OfferSerializer()
    queue = s.DictField(help_text="Your leases here, who else is at work, and whether it is set aside")
    urls = s.DictField(child=s.CharField())


class ChangedRowsSerializer(s.Serializer):
    items = s.DictField(child=ConfirmedItemSerializer(allow_null=True), help_text="By key; null if gone")
    reviews = s.DictField(child=StoredReviewSerializer(allow_null=True))


class ChangedSerializer(PositionSerializer):
    since = s.IntegerField(help_text="The revision after which these changes came")
    changes = ChangedRowsSerializer()


class HistoryEntrySerializer(s.Serializer):
    revision = s.IntegerField()
    user = s.CharField(source="user_name")
    at = s.DateTimeField(source="made_at")
    summary = s.CharField()


class SchemaInUseSerializer(s.Serializer):
    schema = s.DictField(help_text="Its version, and its types with their roles")
    usage = s.DictField(child=s.IntegerField(), help_text="How often recent documents use each type")
