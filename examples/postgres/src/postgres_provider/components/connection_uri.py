from typing import Annotated
from urllib.parse import quote

import provisor as pv


@pv.function
def connection_uri(
    host: str,
    port: Annotated[int, pv.between(1, 65535)],
    database: str,
    user: str,
    password: Annotated[str | None, "Null to leave it out."],
) -> str:
    """Builds a `postgresql://` URI, with each part escaped."""
    login = quote(user, "") + ("" if password is None else f":{quote(password, '')}")
    server = f"[{host}]" if ":" in host else quote(host, "")
    return f"postgresql://{login}@{server}:{port}/{quote(database, '')}"
