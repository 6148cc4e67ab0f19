"""The HTML report: one page of linked sections, from the whole run down to a source line."""
