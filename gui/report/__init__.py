"""Reports: the answers of the pages as HTML, PDF or JSON."""
