import os
from argparse import ArgumentParser
from typing import Any

from annotator.commands import ProductCommand
from annotator.jobs.models import Job
from annotator.jobs.runner import Run, execute

_NICENESS = 15
"""Above that of the workers, whose predictions curators wait for."""


class Command(ProductCommand):
    help = "Run a job that a worker has claimed. Workers call this; people need not."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt")

    def handle(self, *args: Any, job: int, attempt: str, **options: Any) -> None:
        os.nice(max(_NICENESS - os.nice(0), 0))
        if claimed := Job.objects.filter(pk=job, attempt=attempt).first():
            execute(Run(claimed))
