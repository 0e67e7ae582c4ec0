"""Listening, until the process is told to stop."""

import logging
import signal
import socket
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette

from driftcat.errors import SetupError

log = logging.getLogger(__name__)

# Longer than proxies and connection pools keep an idle connection, so that none is closed as it is reused.
KEEP_ALIVE_SECONDS = 120
SHUTDOWN_SECONDS = 20


def listen(app: Starlette, host: str, port: int) -> None:
    """Requests under way are finished first when SIGINT or SIGTERM arrives."""
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise SetupError(f"Cannot listen: {error.strerror}. Choose another --host or --port.") from None
    config = uvicorn.Config(
        app,
        loop="uvloop",
        # httptools drops the body of a request that offers HTTP/2, as Java's own client does by default.
        http="h11",
        ws="none",
        lifespan="off",
        # A caller may put text or a token into a URL.
        access_log=False,
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    # Uvicorn raises the signal again once it has stopped, and by default SIGTERM would then skip all clean-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt):
        log.info("Listening on http://%s:%d", f"[{host}]" if is_ipv6 else host, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])
