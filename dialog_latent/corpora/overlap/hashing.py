"""A hash of text that is the same in every process."""

import hashlib
from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def stable_hash(text: str) -> int:
    """64 bits."""
    data = text.encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "big")
