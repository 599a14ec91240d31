"""Compiles a user's own class, so that it computes what Python computes, to the last bit.

numba's arithmetic is not Python's, so it never sees the user's code. `translation` writes each method anew, as calls of
the operations in `scalars`, `vectors`, `sequences` and `generator`. Their values carry their Python types with them.
An operation gives Python's result or raises, and a run in which one raises is played again in Python. So giving up is
always safe, and no operation need say what Python's exception would be.
"""
