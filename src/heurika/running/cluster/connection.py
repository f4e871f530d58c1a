"""Reaches a scheduler, and says in one message why not."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from distributed import Client, Security
from distributed.utils import silence_logging_cmgr

from heurika.errors import HeurikaError
from heurika.running.cluster.address import Address
from heurika.running.cluster.keys import key_path, mutual_tls

_CONNECT_SECONDS = 5
_CLOSE_SECONDS = 2


@contextmanager
def connected(address: Address) -> Iterator[Client]:
    """A `tls://` scheduler is shown the keys in Dask's own configuration, or else heurika's."""
    security = Security()
    if address.tls and not security.get_tls_config_for_role("client")["ca_file"]:
        security = mutual_tls()
    with silence_logging_cmgr(logging.CRITICAL):  # Dask logs a traceback for each call that a failure cuts
        try:
            client = Client(str(address), security=security, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, RuntimeError) as error:
            raise unreachable(address) from error
        # The loop is this client's alone. Closing can strand one of Dask's timers, which asyncio would report.
        client.loop.asyncio_loop.set_exception_handler(lambda *_: None)  # type: ignore[union-attr]
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(_CLOSE_SECONDS)


def unreachable(address: Address) -> HeurikaError:
    secrecy = f"that {key_path()} is its key" if address.tls else "that it does not need tls://"
    return HeurikaError(
        f"Cannot connect to a scheduler at {address}. "
        f"Check that one runs there (`heurika cluster start`), and {secrecy}."
    )
