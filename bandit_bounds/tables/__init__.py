"""Reads what users write: tables and logs. What a header settles is used, and the rest is refused with its cause."""
