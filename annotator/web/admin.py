"""The Django admin. It never edits documents or annotations, which have one write path of their own."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from annotator.corpora.models import Corpus, Membership
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel
from annotator.learning.training import retrain
from annotator.web.pages import signed_in


class Site(admin.AdminSite):
    site_header = site_title = "Annotope administration"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """There is one sign-in page, so that its throttle cannot be walked around."""
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied("Only an administrator can do this.")
        return redirect_to_login(reverse("admin:index"))


site = Site()
site.register(User, UserAdmin)


class Members(admin.TabularInline):
    model = Membership
    extra = 1


@admin.register(Corpus, site=site)
class CorpusAdmin(admin.ModelAdmin):
    fields = ["name", "description"]
    list_display = ["name", "created_at"]
    inlines = [Members]
    actions = ["train_pipeline", "train_joint"]

    def has_delete_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        return False

    @admin.action(description="Retrain the pipeline engine")
    def train_pipeline(self, request: HttpRequest, corpora: QuerySet[Corpus]) -> None:
        self._train(request, corpora, "pipeline")

    @admin.action(description="Retrain the joint engine")
    def train_joint(self, request: HttpRequest, corpora: QuerySet[Corpus]) -> None:
        self._train(request, corpora, "joint")

    def _train(self, request: HttpRequest, corpora: QuerySet[Corpus], engine: str) -> None:
        for corpus in corpora:
            link = reverse("admin:jobs_job_change", args=[retrain(corpus, engine, signed_in(request)).pk])
            self.message_user(
                request,
                format_html('Training on {} has been queued. <a href="{}">Follow it</a>.', corpus, link),
            )


@admin.register(Job, site=site)
class JobAdmin(admin.ModelAdmin):
    list_display = ["__str__", "corpus", "state", "done", "message", "created_at"]
    fields = [
        "kind",
        "corpus",
        "started_by",
        "state",
        "done",
        "message",
        "created_at",
        "started_at",
        "heard_at",
    ]
    list_filter = ["state", "kind", "corpus"]
    actions = ["cancel_jobs"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return False

    def done(self, job: Job) -> str:
        return f"{job.progress:.0%}"

    @admin.action(description="Cancel the selected jobs")
    def cancel_jobs(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            cancel(job)
