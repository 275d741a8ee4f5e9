"""Who may see the pages: this machine's browser, once it has shown the token."""

import secrets

from flask import Response, abort, g, request

HOST = "127.0.0.1"
HEADERS = {
    # Vega turns a figure's expressions into functions, and sets the style of what it draws.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Access:
    """Any address with `token` in it lets a browser in, and gives it a cookie for the rest."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self._passes: set[str] = set()

    def single_use_token(self) -> str:
        """A token for starting a browser, whose arguments other users of the machine can read."""
        self._passes.add(token := secrets.token_urlsafe(24))
        return token

    def check(self) -> None:
        """Refuse the present request unless it may be answered."""
        if request.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            abort(403, f"The explorer answers only at {HOST} and localhost.")
        offered = request.args.get("token", "")
        if self._is_token(offered) or self._redeem(offered):
            g.admitted = True
        elif not self._is_token(request.cookies.get(_cookie(), "")):
            abort(403, "Open the address that `bouton explore` printed, with its token.")
        elif request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            # A browser also sends the cookie for pages that other programs on this machine serve.
            abort(403, "Another page led here. To go on, press Enter in the address bar.")

    def finish(self, response: Response) -> Response:
        """Add the headers that keep a page to itself, and the cookie."""
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        if g.get("admitted"):
            response.set_cookie(_cookie(), self.token, httponly=True, samesite="Lax")
        return response

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), self.token.encode())

    def _redeem(self, offered: str) -> bool:
        valid = offered in self._passes
        self._passes.discard(offered)
        return valid


def _cookie() -> str:
    """Cookies do not tell ports apart, so the name does."""
    return f"bouton-{request.environ['SERVER_PORT']}"
