"""How far a document has come."""

from collections.abc import Iterable

from django.db.models import Count, Q, QuerySet

from annotator.corpora.models import Corpus
from annotator.curation.models import AnnotationSet
from mlcore.graph.coverage import Coverage
from mlcore.graph.items import Layer
from mlcore.graph.ledger import Ledger
from mlcore.graph.schema import Schema

_BITS = {Layer.ENTITIES: 1, Layer.RELATIONS: 2, Layer.EVENTS: 4, Layer.CONCEPTS: 8}
MEASURED = ("item_count", "complete_layers", "reviewed_words")
STATUSES = ("new", "started", "reviewed", "irrelevant")


def layer_bits(layers: Iterable[Layer]) -> int:
    return sum(_BITS[layer] for layer in set(layers))


def measure(annotation_set: AnnotationSet, ledger: Ledger, schema: Schema) -> None:
    """Bring the set's `MEASURED` fields up to date, without saving."""
    text = annotation_set.document.text
    coverage = Coverage(text, ledger.reviews.values(), schema)
    annotation_set.item_count = sum(not item.is_layout for item in ledger.items.values())
    annotation_set.complete_layers = layer_bits(layer for layer in Layer if coverage.is_whole(layer))
    annotation_set.reviewed_words = coverage.reviewed_words()


def shared_sets(corpus: Corpus) -> QuerySet[AnnotationSet]:
    return AnnotationSet.objects.filter(corpus=corpus, owner=None)


def _incomplete(schema: Schema) -> Q:
    needed = layer_bits(schema.layers)
    return Q(complete_layers__in=[bits for bits in range(2 ** len(_BITS)) if bits & needed != needed])


def unfinished(schema: Schema) -> Q:
    return _incomplete(schema) & Q(set_aside=False)


def with_status(status: str, schema: Schema) -> Q:
    untouched = Q(curated=False, reviewed_words=0)
    return {
        "new": unfinished(schema) & untouched,
        "started": unfinished(schema) & ~untouched,
        "reviewed": ~_incomplete(schema),
        "irrelevant": _incomplete(schema) & Q(set_aside=True),
    }[status]


def status_of(annotation_set: AnnotationSet, schema: Schema) -> str:
    if not layer_bits(schema.layers) & ~annotation_set.complete_layers:
        return "reviewed"
    if annotation_set.set_aside:
        return "irrelevant"
    return "started" if annotation_set.curated or annotation_set.reviewed_words else "new"


def status_counts(corpus: Corpus) -> dict[str, int]:
    counts = {status: Count("pk", filter=with_status(status, corpus.schema)) for status in STATUSES}
    return shared_sets(corpus).aggregate(total=Count("pk"), **counts)
