"""The exports that have a map in them: pages for PDF and the printer, the web page, and the map alone."""
