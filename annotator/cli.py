"""The `annotope` command: Django's management commands, on a home folder that is always ready."""

import sys

from annotator import home

# Kept apart from the commands themselves, so that asking for help does not have to start Django.
HELP = """\
usage: annotope COMMAND [options]

  serve            Start the web server, the workers and the scheduler.
  import_corpus    Import files, folders or archives into a corpus.
  import_pubmed    Fetch PubMed records into a corpus, by PMIDs or a query.
  import_ontology  Add an OBO, OWL or TSV ontology to a corpus.
  export_corpus    Write a corpus to a folder.
  train            Train a model on a corpus's reviewed text.
  predict          Annotate a folder of texts with a corpus's live model.
  evaluate         Score a folder of predictions against a folder of gold annotations.
  backup           Write the database and all stored files to one zip file.
  restore          Fill an empty installation from a backup.

"annotope COMMAND --help" gives a command's options. Django's own commands work too: see "annotope help".
All state is kept in $ANNOTOPE_HOME (by default ~/.annotope)."""

_NEED_NO_DATABASE = {"evaluate", "help", "makemigrations", "migrate", "restore", "run_job"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(HELP)
        return
    try:
        home.activate()
    except OSError as error:
        sys.exit(f"Cannot use {home.home_folder()} as the home folder ({error.strerror}). Set ANNOTOPE_HOME.")

    import django
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    try:
        if arguments[0] not in _NEED_NO_DATABASE and not {"-h", "--help"} & set(arguments):
            django.setup()
            home.migrate()
        execute_from_command_line(["annotope", *arguments])
    except OperationalError as error:
        sys.exit(f"The database failed: {error}")
