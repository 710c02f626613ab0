"""Storing what the readers find, a batch to a transaction, so that editors never wait long."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.corpora.documents import digest, new_document
from annotator.corpora.lifecycle import change_schema
from annotator.corpora.models import Corpus, Document
from annotator.curation import store
from annotator.curation.duplicates import complete_citation, is_whole_record, without_duplicates
from annotator.curation.import_report import Report
from annotator.curation.import_reviews import ImportReviews, Treatment, is_annotated
from annotator.curation.models import AnnotationSet, Edit, Unconfirmed
from annotator.curation.progress import measure
from annotator.curation.provenance import with_history
from annotator.curation.store import Change, Signature
from annotator.curation.unconfirmed import new_unconfirmed
from annotator.jobs.queueing import enqueue
from annotator.ontologies.schemas import place_types
from mlcore.formats import documents as files
from mlcore.formats.config_reader import styled
from mlcore.graph.fingerprints import fingerprints
from mlcore.graph.items import Graph
from mlcore.graph.ledger import Ledger
from mlcore.graph.schema import Schema
from mlcore.graph.schema_inference import Usage, adopt
from mlcore.graph.validation import violation

_BATCH_DOCUMENTS, _BATCH_ITEMS, _BATCH_CHARACTERS = 400, 12_000, 5_000_000


def import_findings(
    corpus: Corpus,
    findings: Iterable[files.Finding],
    treatment: Treatment = Treatment.AUTOMATIC,
    user: User | None = None,
    replace: bool = False,
) -> Report:
    """With `replace`, files' annotations take the place of earlier imports, though never of a curator's."""
    run = _Import(corpus, treatment, user, replace)
    try:
        for batch in run.batches(findings):
            run.store(batch)
    finally:
        # What an interrupted import did store is as usable as the rest of the corpus.
        corpus.refresh_from_db()
        run.reviews.settle(corpus, Signature(user))
        if run.report.added or run.report.updated:
            place_types(corpus)
            enqueue("annotate_corpus", corpus.pk, lane=f"annotate:{corpus.pk}")
    return run.report


def _everything(found: files.Document) -> Graph:
    return Graph(found.graph | found.unconfirmed) if found.unconfirmed else found.graph


class _Import:
    def __init__(self, corpus: Corpus, treatment: Treatment, user: User | None, replace: bool) -> None:
        self.corpus, self.treatment, self.user, self.replace = corpus, treatment, user, replace
        self.report = Report()
        self.reviews = ImportReviews(treatment)
        self._usage = Usage()
        self._declared: set[str] = set()
        # A file may credit anyone with an annotation, so a manager's can name only the corpus's members.
        is_trusted = user is None or user.is_superuser
        self._authors = User.objects.all() if is_trusted else User.objects.filter(memberships__corpus=corpus)

    def batches(self, findings: Iterable[files.Finding]) -> Iterator[list[files.Document]]:
        batch: dict[str, files.Document] = {}
        items = characters = 0
        for found in findings:
            if isinstance(found, files.Refused):
                self.report.refused.append(found.message)
            elif isinstance(found, files.Skipped):
                self.report.skipped.append(found.file)
            elif isinstance(found, files.Declared):
                self._declare(found.schema)
            else:
                is_full = (
                    len(batch) >= _BATCH_DOCUMENTS or items > _BATCH_ITEMS or characters > _BATCH_CHARACTERS
                )
                if is_full or found.name in batch:
                    yield list(batch.values())
                    batch, items, characters = {}, 0, 0
                batch[found.name] = found
                items += len(found.graph) + len(found.unconfirmed)
                characters += len(found.text)
        if batch:
            yield list(batch.values())

    def _declare(self, declared: Schema) -> None:
        def laid_over(schema: Schema) -> Schema:
            # What another corpus only inferred must not replace what this one knows.
            types = tuple(t for t in declared.types if not (t.inferred and schema.get(t.category, t.name)))
            return styled(adopt(schema, replace(declared, types=types)))

        self.report.configurations += 1
        self._declared.update(type_def.name for type_def in declared.types)
        change_schema(self.corpus, laid_over)

    @transaction.atomic
    def store(self, batch: list[files.Document]) -> None:
        # Two imports into one corpus take turns, so that each sees the names that the other has taken.
        locked = Corpus.objects.select_for_update(no_key=True).get(pk=self.corpus.pk)
        self.corpus.schema_revision_id = locked.schema_revision_id
        named = self.corpus.documents.filter(name__in=[found.name for found in batch]).values("pk")
        stored = AnnotationSet.objects.filter(owner=None, document__in=named).select_related("document")
        known = {each.document.name: each for each in stored.select_for_update(of=["self"])}
        ledgers = store.load_many([each.pk for each in known.values()])
        # Those that are there already count too, so that an import run again ends as an unbroken one would.
        for found in batch:
            self.reviews.observe(found)
        fresh = without_duplicates(self.corpus, [f for f in batch if f.name not in known], self.report)
        updated = [
            found
            for found in batch
            if found.name in known
            and self._may_update(known[found.name], ledgers[known[found.name].pk], found)
        ]
        self._grow_schema(updated + fresh)
        documents = Document.objects.bulk_create([new_document(self.corpus, found) for found in fresh])
        sets = known | {d.name: AnnotationSet(document=d, corpus=self.corpus) for d in documents}
        self._write([(sets[found.name], found) for found in updated + fresh], ledgers)
        self.report.added += len(fresh)
        self.report.updated += len(updated)

    def _may_update(self, annotation_set: AnnotationSet, ledger: Ledger, found: files.Document) -> bool:
        document = annotation_set.document
        if document.text_hash == digest(found.text):
            complete_citation(document, found.citation)
            return self._brings_more(annotation_set, ledger, found)
        is_same_record = document.pmid == found.citation.pmid and is_whole_record(found.name, document.pmid)
        if is_same_record and found.is_record and not is_annotated(found):
            # Sources differ in white space and markup, and PubMed revises its records.
            self.report.duplicates.append(
                f"{found.name}: the corpus has this PMID, with a text that differs."
            )
            complete_citation(document, found.citation)
        else:
            self.report.refused.append(
                f"{found.name}: the corpus has a document of this name with a different text. "
                "Rename the file, or import it into another corpus."
            )
        return False

    def _brings_more(self, annotation_set: AnnotationSet, ledger: Ledger, found: files.Document) -> bool:
        def marks(graph: Graph) -> set[str]:
            return set(fingerprints(graph, self.corpus.schema).values())

        ours, theirs = marks(ledger.items), marks(found.graph)
        if annotation_set.curated:
            why_kept = "" if theirs <= ours else "it has been edited here, so its annotations stay."
        elif self.treatment is Treatment.UNREVIEWED:
            offered = Unconfirmed.objects.filter(set=annotation_set).values_list("items", flat=True).first()
            if marks(_everything(found)) <= ours | marks(Graph.from_json(offered or [])):
                why_kept = ""
            elif offered is None or self.replace:
                return True
            else:
                why_kept = "it has other imported suggestions. They stay unless you ask to replace them."
        elif (
            ours < theirs
            or (self.replace and ours != theirs)
            or (ours == theirs and self.reviews.go_further(found, ledger, self.corpus.schema))
        ):
            return True
        else:
            differ = "its stored annotations differ. They stay unless you ask to replace them."
            why_kept = "" if theirs <= ours else differ
        if why_kept:
            self.report.kept.append(f"{found.name}: {why_kept}")
        else:
            self.report.unchanged += 1
        return False

    def _grow_schema(self, batch: list[files.Document]) -> None:
        graphs = list(map(_everything, batch))
        for found, graph in zip(batch, graphs, strict=True):
            self._usage.observe(graph)
            for warning in found.warnings:
                self.report.warn(found.name, f"{warning}.")
        schema = self.corpus.schema
        if any(graphs):
            schema = change_schema(self.corpus, lambda schema: styled(self._usage.extend(schema)))
        if not all(type_def.inferred for type_def in schema.types):
            for found, graph in zip(batch, graphs, strict=True):
                self._check(found.name, graph, schema)

    def _check(self, name: str, graph: Graph, schema: Schema) -> None:
        for item in graph.values():
            type_def = schema.type_of(item)
            if type_def is None or not type_def.inferred:
                problem = violation(item, graph, schema)
            elif self._declared and item.type not in self._declared and not item.is_layout:
                problem = f"{item.type} is not in the configuration, so it was added."
            else:
                continue
            if problem:
                self.report.warn(f"{name} {item.standoff_id}", problem)

    def _write(self, pairs: list[tuple[AnnotationSet, files.Document]], old: dict[int, Ledger]) -> None:
        schema, signature = self.corpus.schema, Signature(self.user)
        ledgers, offers = [], []
        for annotation_set, found in pairs:
            if self.treatment is Treatment.UNREVIEWED:
                layout = Graph.of(item for item in found.graph.values() if item.is_layout)
                suggested = _everything(found).without(layout)
                ledger = old[annotation_set.pk] if annotation_set.item_count else Ledger(layout)
                offers.append((annotation_set, suggested, layout))
            else:
                ledger = Ledger(found.graph, self.reviews.of(found, schema))
                offers.append((annotation_set, found.unconfirmed, found.graph))
            measure(annotation_set, ledger, schema)
            annotation_set.revision, annotation_set.changed_at = annotation_set.revision + 1, timezone.now()
            ledgers.append(ledger)
        AnnotationSet.objects.bulk_create([each for each, _ in pairs if each.pk is None])
        edits = []
        for (annotation_set, found), ledger in zip(pairs, ledgers, strict=True):
            entry = Edit(
                set=annotation_set, revision=annotation_set.revision, user=self.user, summary="Imported"
            )
            entry.client_id = uuid.uuid4().hex
            changes = [] if ledger is old.get(annotation_set.pk) else signature.creating(ledger)
            if found.provenance or found.rejections:
                changes = with_history(changes, found, signature, self._authors)
            if annotation_set.pk in old:
                annotation_set.save()
                if ledger is old[annotation_set.pk]:
                    changes = []
                else:
                    changes = entry.changes = _over(annotation_set, old[annotation_set.pk], changes)
            self.reviews.remember(annotation_set, found, schema)
            edits.append((entry, changes))
        store.write(edits)
        Unconfirmed.objects.bulk_create(
            [new_unconfirmed(*offer) for offer in offers if offer[1]],
            update_conflicts=True,
            update_fields=["items", "context"],
            unique_fields=["set"],
        )


def _over(annotation_set: AnnotationSet, old: Ledger, creations: list[Change]) -> list[Change]:
    """`creations`, as changes that replace what is stored and remember it."""
    changes = []
    for table in store.TABLES:
        before = store.rows(annotation_set, table, getattr(old, table))
        after = {change.key: change.after for change in creations if change.table == table}
        changes += [Change(table, key, before.get(key), after.get(key)) for key in before | after]
    return changes
