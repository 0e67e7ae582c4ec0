"""Who may call: whoever has the token or, if there is none, programs on this machine."""

import hmac
import ipaddress
import re
from collections.abc import Mapping

from driftcat.errors import SettingsError
from driftcat.serve.messages import Refusal

TOKEN_VARIABLE = "DRIFTCAT_TOKEN"
SHORTEST_TOKEN = 16
_TOKEN = re.compile(rf"[!-~]{{{SHORTEST_TOKEN},}}")
_PORT = re.compile(r":\d+$")


def check_exposure(host: str, token: str | None) -> None:
    if token is None and not _is_loopback(host):
        raise SettingsError(
            f"Other machines could reach --host {host!r}, so it needs a token. "
            f"Set {TOKEN_VARIABLE}, for example to the output of `openssl rand -hex 32`."
        )
    if token is not None and not _TOKEN.fullmatch(token):
        raise SettingsError(f"{TOKEN_VARIABLE} needs at least {SHORTEST_TOKEN} ASCII characters, and no spaces.")


def check_caller(headers: Mapping[str, str], token: str | None) -> None:
    if token is not None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
            raise Refusal(401, "Send the service's token, as `Bearer TOKEN`.", "Authorization")
    # A web page can point its own host name at 127.0.0.1, and then call from a browser on this machine.
    elif not _is_loopback(_PORT.sub("", headers.get("host", "localhost")).strip("[]")):
        raise Refusal(403, f"Call localhost or 127.0.0.1, or start the service with {TOKEN_VARIABLE} set.", "Host")


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
