"""Fingerprint scheme 1, in plain Python, as docs/fingerprints.md specifies it."""

import hashlib
import struct
from collections import Counter

from tests.refinement import naive_wl

WORD = 2**64


def mix(x):
    x = (x + 0x9E3779B97F4A7C15) % WORD
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % WORD
    x = (x ^ x >> 27) * 0x94D049BB133111EB % WORD
    return x ^ x >> 31


def pair(lanes, salt):
    a, b = lanes
    b ^= mix(a + salt * 0xBF58476D1CE4E5B9)
    a ^= mix(b)
    return a, b ^ mix(a)


def total(hashes):
    hashes = list(hashes)
    return tuple(sum(each[lane] for each in hashes) % WORD for lane in (0, 1))


def digest(label):
    if isinstance(label, tuple):
        return pair(total(pair(digest(x), i + 1) for i, x in enumerate(label)), 0)
    if isinstance(label, str):
        hashed = hashlib.blake2b(label.encode(), digest_size=16, person=b"text").digest()
        return struct.unpack("<QQ", hashed)
    if label == int(label):
        return 1, int(label) % WORD
    return 2, *struct.unpack("<Q", struct.pack("<d", label))


def key(relation):
    loop, out, back = relation if len(relation) == 3 else (False, relation, relation)
    arcs = [(x, 4) for x in out] if loop else [(x, 2) for x in out] + [(x, 3) for x in back]
    return [mix(lane) | 1 for lane in total(pair(digest(x), salt) for x, salt in arcs)]


def keyed_views(graph, direction):
    return [[(key(r), v) for r, v in view] for view in naive_wl.views(graph, direction)]


def one_round(views, hashes):
    return [
        tuple(
            mix(own[lane] * 0xD6E8FEB86659FD93 + sum(k[lane] * hashes[v][lane] for k, v in view))
            for lane in (0, 1)
        )
        for own, view in zip(hashes, views, strict=True)
    ]


def node_hashes(graph, depth, direction="both"):
    views, hashes = keyed_views(graph, direction), [pair(digest(x), 1) for x in graph.labels]
    if depth is not None:
        for _ in range(depth):
            hashes = one_round(views, hashes)
        return hashes
    if len(graph) <= 256:
        before = 0
        while before < len(graph) and (count := len({h[0] | 1 for h in hashes})) > before:
            before, hashes = count, one_round(views, hashes)
        return hashes
    names = [h[0] for h in hashes]
    for r in range(1, len(graph) + 1):
        sums = [sum(k[0] * names[v] for k, v in view) % WORD for view in views]
        sizes = Counter(zip(names, sums, strict=True))
        keeps = dict(sorted(sizes, key=lambda part: (sizes[part], -part[1])))
        if len(keeps) == len(sizes):
            break
        names = [
            name if keeps[name] == s else mix(name * (mix(r) | 1) + s)
            for name, s in zip(names, sums, strict=True)
        ]
    named = [[lane * (name | 1) for lane in h] for h, name in zip(hashes, names, strict=True)]
    return one_round(views, named)


def as_hex(lanes):
    return "{:016x}{:016x}".format(*lanes)


def fingerprint(graph, depth=None, direction="both"):
    return as_hex(pair(total(node_hashes(graph, depth, direction)), len(graph)))
