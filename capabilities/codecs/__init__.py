"""Wire formats, one in each file. The rest of the code sees only pages and trees of data.

To add one, subclass `base.TextCodec` in a new file here, and put it first in `registry.CODECS`.
"""
