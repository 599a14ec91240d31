"""Formulas as data: the tree, its operators, its value and its notation. Text is parsed, and never executed."""
