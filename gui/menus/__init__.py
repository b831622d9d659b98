"""Each module here adds its ENTRIES to the menu bar."""
