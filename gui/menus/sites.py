"""The Edit menu's entries for a network."""

from gui.menus.entry import Entry, Host


def _remove(window: Host) -> None:
    document = window.shell.document
    if len(document.project.sites) > 2:
        document.change(document.project.without_current(), f"Remove {document.study.whole.name}")
    else:
        window.shell.tell("A network keeps at least two sites.")


def _use_neighbours(window: Host) -> None:
    assert window.workspace
    view, document = window.workspace.current, window.shell.document
    pairs = view.answer.results.get("neighbours") if view.answer and view.current else None
    if window.workspace.on_network and isinstance(pairs, dict) and pairs:
        document.change(document.project.with_neighbours(pairs), "Use neighbours as indicators")
        window.shell.mention("Each of those sites now has its neighbour as an indicator.")
    else:
        window.shell.tell("First make a plan that counts on neighbours, on the Network page.")


ENTRIES = (
    Entry(
        "Edit",
        "Remo&ve this site",
        _remove,
        tip="Take the site that is chosen in the list out of the network.",
        needs_network=True,
        place=21,
    ),
    Entry(
        "Edit",
        "Use &neighbours as indicators",
        _use_neighbours,
        tip="Fill in each site with the neighbour that the plan counts on.",
        needs_network=True,
        place=22,
    ),
)
