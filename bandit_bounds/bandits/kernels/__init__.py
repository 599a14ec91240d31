"""The numba kernels, a folder per family. Importing one compiles it, so import it where it is called.

A family compiles its own folder and the modules beside this file, and nothing else of the package:
those are the sources that its cache key covers.
"""
