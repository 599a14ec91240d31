"""Means and chances under the laws that a lemma names, and the search for numbers at which it fails."""
