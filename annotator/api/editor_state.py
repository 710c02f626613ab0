"""What the editor is sent, whether inside its page or through the API."""

import uuid
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from annotator.corpora.access import has_role
from annotator.corpora.models import Corpus, Role
from annotator.curation import store
from annotator.curation.editing import undo_state
from annotator.curation.history import changes_since, described_items
from annotator.curation.models import AnnotationSet
from annotator.curation.usage import recent_usage
from annotator.learning.offers import make_offer
from annotator.learning.visits import queue_state
from annotator.ontologies.indexes import ontologies_of
from mlcore.errors import UserError
from mlcore.graph.items import Graph, Kind, Layer
from mlcore.graph.ledger import Ledger
from mlcore.ontology.resources import missing_labels
from mlcore.text.sentences import sentence_ranges


def document_state(annotation_set: AnnotationSet, user: User) -> dict[str, Any]:
    document, corpus = annotation_set.document, annotation_set.corpus
    items, graph = described_items(annotation_set)
    ledger = store.load(annotation_set, graph)
    return {
        "id": document.pk,
        "name": document.name,
        "corpus": {"id": corpus.pk, "name": corpus.name},
        "user": user.get_username(),
        "can_edit": has_role(user, corpus.pk, Role.CURATOR),
        "text": document.text,
        "sentences": sentence_ranges(document.text),
        "layers": [layer for layer in Layer if layer in corpus.schema.layers],
        "items": items,
        "reviews": [review.to_json() | {"key": key} for key, review in ledger.reviews.items()],
        "concept_names": _concept_names(corpus, document.text, graph),
        "offer": offer_state(annotation_set, ledger),
        "queue": queue_state(annotation_set, user),
        "urls": {
            "page": document.get_absolute_url(),
            "corpus": corpus.get_absolute_url(),
            "schema": reverse("api-schema", args=[corpus.pk]),
            **(
                {"concepts": reverse("api-concepts", args=[document.pk])}
                if corpus.ontologies.exists()
                else {}
            ),
            **{
                name: reverse(f"api-{name}", args=[document.pk])
                for name in ("history", "next", "teamwork", "flag", "visit", "set-aside")
            },
            **{
                name: reverse(f"api-{name}", args=[document.pk], query={"set": annotation_set.pk})
                for name in ("edits", "suggestions")
            },
        },
        **_position(annotation_set, user),
    }


def schema_state(corpus: Corpus) -> dict[str, Any]:
    definition = corpus.schema_revision.definition if corpus.schema_revision else corpus.schema.to_json()
    return {"schema": definition | {"sources": {}}, "usage": recent_usage(corpus)}


def offer_state(
    annotation_set: AnnotationSet, ledger: Ledger, held: uuid.UUID | None = None, unless: str = ""
) -> dict[str, Any]:
    """`unless` is the `tag` of an earlier answer. While it holds, the items are left out."""
    offer = make_offer(annotation_set, ledger, held, unless)
    lineup = offer.lineup
    items = {} if offer.tag == unless else {"items": offer.items.to_json()}
    return {
        "prediction": offer.prediction and str(offer.prediction),
        "engine": lineup.link_model.engine if lineup else "",
        "model_version": lineup.link_model.version if lineup else None,
        "entity_engine": lineup.entity_model.engine if lineup else "",
        "revision": annotation_set.revision,
        "schema_version": annotation_set.corpus.schema.version,
        "tag": offer.tag,
        **items,
        "thresholds": offer.thresholds,
        "pending": offer.pending,
        "newer": offer.newer,
        "problem": offer.problem,
    }


def changed_state(annotation_set: AnnotationSet, user: User, since: int) -> dict[str, Any]:
    return {
        "since": since,
        "changes": changes_since(annotation_set, since),
        **_position(annotation_set, user),
    }


def _concept_names(corpus: Corpus, text: str, graph: Graph) -> dict[str, str]:
    # Opening an ontology takes time, and one whose index is lost must not keep the document shut.
    with suppress(UserError):
        if not all(link.label for link in graph.of_kind(Kind.CONCEPT)):
            return missing_labels(ontologies_of(corpus), text, graph)
    return {}


def _position(annotation_set: AnnotationSet, user: User) -> dict[str, Any]:
    next_undo, next_redo = undo_state(annotation_set, user)
    return {
        "revision": annotation_set.revision,
        "schema_version": annotation_set.corpus.schema.version,
        "can_undo": bool(next_undo),
        "can_redo": bool(next_redo),
    }
