"""Files that ship with the application: icons, styles, the report template and examples."""
