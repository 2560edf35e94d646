"""Tries to confirm a guess at a sealed text, with all that the file's seals still hold.

Usage: guess.py FILE TEXT

Each 16 bytes of any proof are tried as a salt, and as a seed at every depth. The guess is
confirmed if its commitment is one that the verifier meets on its way to the digests.
"""

import sys

import verify

DEPTH = 4


def descendants(seed, depth):
    yield seed
    for child in verify.pair(seed, 0) if depth else ():
        yield from descendants(child, depth - 1)


def main(path, text):
    hashed = []
    sha = verify.sha
    verify.sha = lambda *pieces: hashed.extend(pieces) or sha(*pieces)
    verifier = verify.Verifier(path)
    verifier.verify([])
    verify.sha = sha

    salts = {b""}
    for (stored,) in verifier.rows(
        "SELECT salt FROM behalf_sealed WHERE salt IS NOT NULL UNION SELECT salt FROM behalf_salts"
    ):
        for start in range(len(stored) - 15):
            salts.update(descendants(stored[start : start + 16], DEPTH))
    guesses = {sha(salt, verify.enc(text)) for salt in salts}
    print("confirmed" if guesses.intersection(hashed) else "unconfirmed")


if __name__ == "__main__":
    main(*sys.argv[1:])
