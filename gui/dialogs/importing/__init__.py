"""The import dialog: each file's text beside the series as it was read."""

from gui.dialogs.importing.dialog import ImportDialog, import_files, import_indicators, import_text

__all__ = ["ImportDialog", "import_files", "import_indicators", "import_text"]
