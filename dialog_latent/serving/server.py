"""The HTTP server, which lets no stalled client keep others out."""

import asyncio
from typing import TYPE_CHECKING, Any

from dialog_latent.serving import limits
from dialog_latent.serving.app import create_app
from dialog_latent.serving.worker import Worker

if TYPE_CHECKING:
    import uvicorn


def create_server(worker: Worker) -> "uvicorn.Server":
    import uvicorn

    config = uvicorn.Config(
        create_app(worker),
        http=_connection_class(),
        ws="none",
        log_config=None,  # Its own would close every logging handler of the process.
        log_level="error",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def _connection_class() -> type[asyncio.Protocol]:
    import h11
    from uvicorn.protocols.http.h11_impl import H11Protocol

    class Connection(H11Protocol):
        """uvicorn's own waits for ever on a client that has sent nothing, or half a request."""

        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self._set_deadline()
            if len(self.connections) > limits.MAX_CONNECTIONS:
                self._make_room()

        def on_response_complete(self) -> None:
            self._deadline.cancel()
            self._set_deadline()
            super().on_response_complete()

        def connection_lost(self, exc: Exception | None) -> None:
            self._deadline.cancel()
            super().connection_lost(exc)

        @property
        def _awaits_client(self) -> bool:
            received = self.conn.their_state in (h11.DONE, h11.MUST_CLOSE)
            being_answered = received and self.conn.our_state is h11.SEND_RESPONSE
            return self.flow.write_paused or not being_answered

        def _set_deadline(self) -> None:
            self._deadline = self.loop.call_later(limits.CLIENT_SECONDS, self._on_deadline)

        def _on_deadline(self) -> None:
            if self._awaits_client:
                self._drop()
            else:
                self._set_deadline()

        def _make_room(self) -> None:
            others: Any = self.connections - {self}
            if stalled := [each for each in others if each._awaits_client]:
                min(stalled, key=lambda each: each._deadline.when())._drop()
            else:
                self.limit_concurrency = 0  # So uvicorn answers 503, and hangs up.

        def _drop(self) -> None:
            self.connections.discard(self)
            self.transport.abort()

    return Connection
