"""A signed-in client of an installation, as light as can be, since it shares the machine with the server."""

import http.client
import uuid
from typing import Any

import orjson

_CSRF = "c" * 32


class UnavailableError(Exception):
    """No answer came, or the server said to try again."""


class Client:
    def __init__(self, port: int, session: str) -> None:
        self._port = port
        self._headers = {
            "Cookie": f"sessionid={session}; csrftoken={_CSRF}",
            "X-CSRFToken": _CSRF,
            "Content-Type": "application/json",
        }

    def call(self, path: str, body: Any = None, method: str = "") -> tuple[int, Any]:
        """By default a GET, or with a body a POST. The answer is parsed if it is JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=60)
        try:
            usual, content = ("GET", None) if body is None else ("POST", orjson.dumps(body))
            connection.request(method or usual, path, content, self._headers)
            response = connection.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise UnavailableError(repr(error)) from error
        finally:
            connection.close()
        if response.status >= 500:
            raise UnavailableError(f"{response.status} {answer[:200].decode(errors='replace')}")
        is_json = response.getheader("Content-Type", "").startswith("application/json")
        return response.status, orjson.loads(answer) if is_json else answer


def new_edit(*operations: dict[str, Any], prediction: str | None = None) -> dict[str, Any]:
    return {"id": uuid.uuid4().hex, "prediction": prediction, "operations": operations}
