"""From the bytes of a file to tables with named columns."""
