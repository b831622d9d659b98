"""The View and Help menus."""

from functools import partial

from gui.analysis.section import PAGE_NAMES
from gui.examples import EXAMPLES
from gui.menus.entry import Entry, Host
from gui.storage.preferences import preferences
from gui.theme import THEMES, apply_theme


def _show_page(index: int, window: Host) -> None:
    assert window.workspace
    window.workspace.show_page(index)


def _turn(by: int, window: Host) -> None:
    assert window.workspace
    window.workspace.show_page(window.workspace.tabs.currentIndex() + by)


def _choose_theme(name: str, window: Host) -> None:
    preferences().setValue("theme", name)
    apply_theme(name)


def _is_theme(name: str, window: Host) -> bool:
    return preferences().value("theme", "system") == name


def _open_example(key: str, window: Host) -> None:
    window.open_example(key)


def _help(name: str, window: Host) -> None:
    from gui.dialogs import about

    getattr(about, name)(window.shell)


ENTRIES = (
    *(
        Entry(
            "View",
            name.capitalize(),
            partial(_show_page, i),
            shortcut=f"Ctrl+{i + 1}",
            needs_record=True,
        )
        for i, name in enumerate(PAGE_NAMES)
    ),
    Entry(
        "View",
        "Network",
        partial(_show_page, len(PAGE_NAMES)),
        shortcut=f"Ctrl+{len(PAGE_NAMES) + 1}",
        needs_network=True,
    ),
    Entry(
        "View",
        "&Next page",
        partial(_turn, 1),
        shortcut="Ctrl+Tab|Ctrl+PgDown",
        needs_record=True,
        place=10,
    ),
    Entry(
        "View",
        "&Previous page",
        partial(_turn, -1),
        shortcut="Ctrl+Shift+Tab|Ctrl+PgUp",
        needs_record=True,
        place=11,
    ),
    *(
        Entry(
            "View",
            f"&{name.capitalize()} theme",
            partial(_choose_theme, name),
            checked=partial(_is_theme, name),
            place=20,
        )
        for name in THEMES
    ),
    Entry("Help", "&Terms and keys", partial(_help, "show_guide"), shortcut="F1"),
    *(
        Entry("Help", f"Example: {e.title}", partial(_open_example, key), tip=e.story, place=10)
        for key, e in EXAMPLES.items()
    ),
    Entry("Help", "&About Multirate", partial(_help, "show_about"), place=20),
)
