import gc

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from annotator import home

home.activate()
application = get_wsgi_application()
# Imports every view now, so that the first visitor to each web worker does not wait for it.
get_resolver().url_patterns  # noqa: B018
# Otherwise every fourth edit of a full paper waits 70 ms while the collector goes through all of Django.
gc.freeze()
# The cached predictions make a full collection last 150 ms, and under load one would come every few seconds.
gc.set_threshold(*gc.get_threshold()[:2], 150)
