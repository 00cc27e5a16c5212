"""Remote tables by address."""

from urllib.parse import parse_qs, unquote, urlsplit

from deephaven_go.barrage import RemoteTable, barrage_session
from deephaven_go.dherror import DHError

_FORM = "dh+plain://HOST:PORT/scope/NAME, or dh:// for TLS; a key follows as ?psk=KEY"


def resolve(uri: str) -> RemoteTable:
    """Subscribe to the table at ``dh+plain://HOST:PORT/scope/NAME``, or with TLS at ``dh://...``.

    The login is anonymous unless ``?psk=KEY`` follows. The path may also be ``/app/APPLICATION/field/NAME``.
    """
    try:
        parts = urlsplit(uri)
        port = parts.port or 10000
    except ValueError:
        raise DHError(message=f"an address is {_FORM}") from None
    match [unquote(part) for part in parts.path.split("/")]:
        case ["", "scope", name]:
            ticket = f"s/{name}"
        case ["", "app", application, "field", name]:
            ticket = f"a/{application}/f/{name}"
        case _:
            ticket = ""
    if parts.scheme not in ("dh", "dh+plain") or not parts.hostname or not ticket:
        raise DHError(message=f"an address is {_FORM}")
    [key, *_] = parse_qs(parts.query.replace("+", "%2B")).get("psk", [""])  # a key in base64 has plus signs
    session = barrage_session(parts.hostname, port, "psk" if key else "Anonymous", key, use_tls=parts.scheme == "dh")
    return session.subscribe(ticket.encode())
