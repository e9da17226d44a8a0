"""fsspec's file systems, with errors that name the remedy and quote no credential."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.privacy.redact import redact_text

MAX_SILENT_SECONDS: float = 60
"""How long a server may send nothing. A download that keeps going has no time limit."""

WEB = ("http", "https")
_CHECK_ACCESS = "Check the address and your access to it."


@contextmanager
def file_system(url: str, done: str = "read") -> Iterator[tuple[Any, str]]:
    """The fsspec file system and the path in it. An error in the block becomes an ``InputError``."""
    import fsspec

    protocols = [link.split("://")[0] for link in url.split("://")[0].split("::")]
    if protocols[0] not in fsspec.available_protocols():
        raise InputError(
            f"{redact_text(url)} has an unknown protocol. Give a path, or a URL that fsspec reads."
        )
    try:
        # In a chain such as zip://a.csv::https://host/b.zip, each protocol takes its options by name.
        chained = {protocol: _web_options() for protocol in WEB if f"::{protocol}://" in url}
        yield fsspec.url_to_fs(url, **(_web_options() if protocols[0] in WEB else chained))
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{redact_text(url)} needs another package: {error}") from None
    except Exception as error:  # Each file system has errors of its own.
        raise InputError(f"{redact_text(url)} cannot be {done}{_cause(error)}") from None


def _web_options() -> dict[str, Any]:
    import aiohttp

    timeout = aiohttp.ClientTimeout(total=None, connect=MAX_SILENT_SECONDS, sock_read=MAX_SILENT_SECONDS)
    return {"client_kwargs": {"trust_env": True, "timeout": timeout}}


def _cause(error: BaseException) -> str:
    """The cause and the remedy. The error's own text is left out, because it may quote credentials."""
    import aiohttp

    check_proxy = "Check HTTP_PROXY, HTTPS_PROXY and NO_PROXY."
    causes = {
        aiohttp.ClientProxyConnectionError: f"the proxy cannot be reached. {check_proxy}",
        aiohttp.ClientHttpProxyError: f"the proxy refused the request. {check_proxy}",
        aiohttp.ClientSSLError: "the secure connection failed. To trust a certificate, set SSL_CERT_FILE.",
        TimeoutError: f"the server sent nothing for {MAX_SILENT_SECONDS:g} seconds. Try again later.",
        aiohttp.ClientConnectorError: "the server cannot be reached. Check the address and your network.",
        aiohttp.ClientPayloadError: "the download was cut off. Try again.",
    }
    for kind, cause in causes.items():
        if isinstance(error, kind) or isinstance(error.__cause__, kind):
            return f": {cause}"
    if isinstance(error, PermissionError):
        return ": access is denied. Check your credentials, and what they allow."
    error = error.__cause__ or error
    status = getattr(error, "status", None)
    return f" ({f'HTTP {status}' if status else type(error).__name__}). {_CHECK_ACCESS}"
