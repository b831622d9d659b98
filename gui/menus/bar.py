"""Builds the menu bar from the ENTRIES of this package's modules."""

import pkgutil
from functools import partial
from importlib import import_module

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu

import gui.menus
from gui.menus.entry import Entry, Host
from gui.start import files_text
from gui.storage.preferences import recent_files

_MENUS = ("&File", "&Edit", "&View", "E&xperiments", "&Help")


def build_menus(window: Host) -> dict[str, QAction]:
    """The actions by their plain text, such as "Save as"."""
    names = [module.name for module in pkgutil.iter_modules(gui.menus.__path__)]
    modules = [import_module(f"gui.menus.{name}") for name in names]
    entries = sorted((e for m in modules for e in getattr(m, "ENTRIES", ())), key=lambda e: e.place)
    actions: dict[str, QAction] = {}
    for title in _MENUS:
        own = [entry for entry in entries if entry.menu == title.replace("&", "")]
        menu = window.shell.menuBar().addMenu(title)
        for before, entry in zip([*own[:1], *own], own, strict=False):
            if before.place // 10 != entry.place // 10:
                menu.addSeparator()
            action = menu.addAction(entry.text)
            action.setShortcuts(_keys(entry.shortcut))
            action.setStatusTip(entry.tip)
            action.setCheckable(entry.checked is not None)
            action.triggered.connect(partial(_run, window, entry))
            actions[_plain(entry.text)] = action
            if _plain(entry.text) == "Open":
                recent = menu.addMenu("Open &recent")
                recent.aboutToShow.connect(partial(_list_recent, window, recent))
        menu.aboutToShow.connect(partial(_refresh, window, entries, actions))
    window.shell.document.changed.connect(partial(_refresh, window, entries, actions))
    _refresh(window, entries, actions)
    return actions


def _plain(text: str) -> str:
    return text.replace("&", "").removesuffix("…")


def _keys(shortcut: str) -> list[QKeySequence]:
    """Names of the platform's standard keys or plain keys, with | between: "Redo|Ctrl+Y"."""
    keys: dict[str, QKeySequence] = {}
    for name in filter(None, shortcut.split("|")):
        standard = getattr(QKeySequence.StandardKey, name, None)
        found = QKeySequence.keyBindings(standard) if standard else [QKeySequence(name)]
        keys |= {key.toString(): key for key in found}
    return list(keys.values())


def _run(window: Host, entry: Entry, *_: object) -> None:
    # What is being typed belongs to the work that is saved or exported.
    if isinstance(typing := window.shell.focusWidget(), QLineEdit):
        typing.editingFinished.emit()
    if entry.at_once:
        entry.run(window)
    else:
        window.shell.when_ready(partial(entry.run, window))


def _refresh(window: Host, entries: list[Entry], actions: dict[str, QAction]) -> None:
    document = window.shell.document
    for entry in entries:
        action = actions[_plain(entry.text)]
        action.setEnabled(document.study.loaded is not None or not entry.needs_record)
        action.setVisible(document.project.is_network or not entry.needs_network)
        if entry.checked:
            action.setChecked(entry.checked(window))
    for name, what in (("Undo", document.undo_text), ("Redo", document.redo_text)):
        actions[name].setEnabled(bool(what))
        actions[name].setText(f"&{name} {what[:1].lower()}{what[1:]}".replace(" &", " &&").strip())


def _list_recent(window: Host, menu: QMenu) -> None:
    menu.clear()
    for paths in recent_files():
        menu.addAction(files_text(paths), partial(window.open_paths, paths))
    if menu.isEmpty():
        menu.addAction("No recent files").setEnabled(False)
