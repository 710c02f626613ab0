import uuid

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from annotator.corpora.models import Corpus, SchemaRevision
from annotator.curation.models import AnnotationSet
from annotator.prepared import prepared_first


class StoredFolder(models.Model):
    """A folder kept as one zip file in storage: see model_files.py."""

    file = models.CharField(max_length=200, blank=True)
    """Its name in storage; empty once it has been pruned."""
    sha256 = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def stored_files(self) -> list[str]:
        return [self.file] if self.file else []


class TrainedModel(StoredFolder):
    """The row outlives its file, as the record of what was trained and how it scored."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="models")
    engine = models.CharField(max_length=20)
    version = models.PositiveIntegerField()
    is_live = models.BooleanField(default=False)
    replaced = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    """The model that was live before it, to which a rollback leads."""
    verdict = models.TextField(blank=True)
    """What the gate decided, and why."""
    origin = models.CharField(max_length=300, blank=True)
    """Where it came from, if it was not trained in this corpus."""
    schema_revision = models.ForeignKey(SchemaRevision, models.RESTRICT, null=True, related_name="+")
    options = models.JSONField(default=dict)
    trained_on = models.JSONField(default=dict)
    scores = models.JSONField(default=dict)
    """On the held-out documents, as they were when it reached the gate."""
    latest_scores = models.JSONField(default=dict)
    """As they were when it was last compared with another, under `held_out` a digest of them."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["corpus", "engine", "version"], name="one_model_per_version"),
            models.UniqueConstraint(
                fields=["corpus", "engine"],
                condition=models.Q(is_live=True),
                name="one_live_model_per_engine",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.engine} v{self.version}"

    @property
    def words_learned(self) -> int:
        """Reviewed words, with those of any other corpus whose model it continues."""
        return self.trained_on.get("words", 0) + self.trained_on.get("inherited_words", 0)


class AdaptedEncoder(StoredFolder):
    """An encoder that has been pre-trained further on a corpus's own text."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="encoders")
    base = models.CharField(max_length=300)

    def __str__(self) -> str:
        return f"{self.base}, pre-trained on this corpus"


class Lineup(models.Model):
    """The models whose suggestions curators see. Never changed: a corpus's newest one is in force."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="lineups")
    entity_model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="+")
    link_model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return " + ".join(dict.fromkeys(map(str, (self.entity_model, self.link_model))))


class Prediction(models.Model):
    """What it says never changes, so that every process may cache it and an open editor can keep it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    set = models.ForeignKey(AnnotationSet, models.CASCADE, related_name="predictions", db_index=False)
    lineup = models.ForeignKey(Lineup, models.CASCADE, related_name="predictions")
    schema_revision = models.ForeignKey(SchemaRevision, models.RESTRICT, null=True, related_name="+")
    given = models.CharField(max_length=32)
    """A digest of the confirmed entities that the models were given."""
    created_at = models.DateTimeField(default=timezone.now)
    offered_at = models.DateTimeField(null=True)
    """When an editor was last given it, to the day."""
    thresholds = models.JSONField()
    items = models.TextField()
    """`Graph.to_json`, as JSON text. The given entities are those with no score."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["set", "lineup", "given"], name="one_prediction_per_input")
        ]

    def __str__(self) -> str:
        return f"prediction {self.pk}"


class Order(models.TextChoices):
    INFORMATIVE = "informative", "What teaches the model most"
    FACTS = "facts", "Most likely to hold a fact"
    RANDOM = "random", "At random"
    IN_ORDER = "in-order", "In order of import"


class Policy(models.Model):
    """How a corpus's queue is ordered, and when its models are retrained. No row means the defaults."""

    class Source(models.TextChoices):
        BEST = "best", "The engine that scores better"
        PIPELINE = "pipeline", "The pipeline engine"
        JOINT = "joint", "The joint engine"

    class Schedule(models.TextChoices):
        NEVER = "never", "Never"
        HOURLY = "hourly", "Every hour"
        DAILY = "daily", "Every day"
        WEEKLY = "weekly", "Every Sunday"

    corpus = models.OneToOneField(Corpus, models.CASCADE, primary_key=True, related_name="+")
    order = models.CharField("Order of the queue", max_length=12, choices=Order, default=Order.INFORMATIVE)
    unassisted_percent = models.PositiveSmallIntegerField(
        "Percentage of documents served with suggestions off", default=0, validators=[MaxValueValidator(50)]
    )
    entities_from = models.CharField("Entities come from", max_length=10, choices=Source, default=Source.BEST)
    links_from = models.CharField(
        "Relations and events come from", max_length=10, choices=Source, default=Source.BEST
    )
    retrain_pipeline = models.BooleanField("Retrain the pipeline engine as curators work", default=True)
    pipeline_sentences = models.PositiveSmallIntegerField(
        "Newly reviewed sentences that it waits for", default=5, validators=[MinValueValidator(1)]
    )
    joint_schedule = models.CharField(
        "Retrain the joint engine", max_length=10, choices=Schedule, default=Schedule.DAILY
    )
    joint_hour = models.PositiveSmallIntegerField(
        "At this hour of the day", default=2, validators=[MaxValueValidator(23)]
    )
    joint_sentences = models.PositiveSmallIntegerField(
        "If this many sentences are newly reviewed", default=50, validators=[MinValueValidator(1)]
    )
    start_joint = models.BooleanField(
        "Let the schedule train the first joint model too, which downloads an encoder", default=False
    )

    swept_to = models.BigIntegerField(default=0, editable=False)
    """The set last pre-annotated. A new model carries on from there, so that the last ones get their turn."""

    SETTINGS = (
        *("order", "unassisted_percent", "entities_from", "links_from", "retrain_pipeline"),
        *("pipeline_sentences", "joint_schedule", "joint_hour", "joint_sentences", "start_joint"),
    )

    def __str__(self) -> str:
        return f"policy of corpus {self.pk}"

    @classmethod
    def of(cls, corpus_id: int) -> "Policy":
        return _stored_policy(corpus_id) or cls(corpus_id=corpus_id)

    @classmethod
    def locked(cls, corpus_id: int) -> "Policy":
        """In a transaction: a corpus's leases and promotions then happen one at a time."""
        return cls.objects.select_for_update().get_or_create(corpus_id=corpus_id)[0]


@prepared_first
def _stored_policy(corpus_id: int) -> models.QuerySet[Policy]:
    return Policy.objects.filter(pk=corpus_id)


class Watermark(models.Model):
    """How far an engine, or the search for disputes, has read a corpus's reviewed text."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+", db_index=False)
    reader = models.CharField(max_length=20)
    read_at = models.DateTimeField(null=True)
    checked_at = models.DateTimeField(default=timezone.now)
    """When the schedule last looked for something new."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "reader"], name="one_watermark_per_reader")]

    def __str__(self) -> str:
        return f"{self.reader} has read up to {self.read_at}"


class Stretch(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="%(class)ss", db_index=False)
    set = models.ForeignKey(AnnotationSet, models.CASCADE, related_name="%(class)ss")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.start}-{self.end} of set {self.set_id}"


class Passage(Stretch):
    """An entry of the queue. It is derived, and may be out of date: the reviews are the truth."""

    held_out = models.BooleanField()
    shuffle = models.IntegerField()
    priority = models.FloatField()
    """From `ranking.HEAD` up, its place in the head of the queue; below that, its worth on its own."""
    fact_chance = models.FloatField()
    reason = models.TextField(blank=True)
    doubt = models.JSONField()
    """The fields of `mlcore.ranking.doubt.Doubt`."""

    class Meta:
        indexes = [
            models.Index(fields=["corpus", "held_out", "-priority", "shuffle"], name="passage_by_priority"),
            models.Index(fields=["corpus", "held_out", "-fact_chance", "shuffle"], name="passage_by_facts"),
            models.Index(fields=["corpus", "held_out", "shuffle"], name="passage_at_random"),
        ]


class Visit(Stretch):
    """A curator's lease on a passage, and afterwards the record of the time that it took."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    reason = models.TextField(blank=True)
    """Why the queue chose it; empty where the curator did."""
    held_out = models.BooleanField()
    assisted = models.BooleanField(null=True)
    """Whether it came with suggestions; None where it takes no part in that comparison."""
    leased_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    seen_at = models.DateTimeField(null=True)
    """When the curator was last at work on it; None while it is only fetched ahead."""
    seconds = models.FloatField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["corpus", "expires_at"], name="visit_in_force"),
            models.Index(fields=["corpus", "assisted", "-id"], name="visit_by_trial_arm"),
        ]


class Dispute(Stretch):
    """Reviewed text that a model which had not learned from it confidently reads otherwise."""

    confirmed = models.TextField(blank=True)
    """The annotation in words; empty where the model thinks that one is missing."""
    confirmed_mark = models.CharField(max_length=16, blank=True)
    proposed = models.TextField()
    proposed_mark = models.CharField(max_length=16)
    score = models.FloatField()
    dismissed = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["corpus", "dismissed", "-score"], name="dispute_by_confidence")]
