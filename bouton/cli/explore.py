"""Open web pages on the workspace: cells, types, signs, paths, cavities and queries.

They only read, and only this machine can reach them. Ctrl-C ends it.

Example: bouton explore
"""

import threading
import time
import webbrowser

from bouton.cli._common import Json, connectome
from bouton.text import to_json


def command(
    *, open: bool = True, port: int | None = None, timeout: float = 30, json: Json = False
) -> None:
    """
    Parameters
    ----------
    open
        Open the address in your web browser, as well as printing it.
    port
        The port to listen on. By default a workspace has the same one each time.
    timeout
        The most seconds for a query. An analysis gets ten times as long.
    """
    from bouton.explorer.serving import Explorer

    with connectome() as opened:
        root, server = opened.workspace.root, opened.workspace.external_server
    with Explorer(root, server, port, timeout) as explorer:
        plain = f"The explorer: {explorer.url}\n\nCtrl-C ends it."
        print(to_json({"url": explorer.url}) if json else plain, flush=True)
        if open:  # in a thread, since some browsers return only when they are closed
            address = explorer.single_use_url()
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        explorer.warm()
        while True:
            time.sleep(3600)
