"""The HTML report: one page of places that link to each other, from the whole run down to a line."""
