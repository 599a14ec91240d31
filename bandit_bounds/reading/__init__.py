"""Turns the text of a statement, with its --where and its settings, into a claim."""
