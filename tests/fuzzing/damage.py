"""Seeded ways to spoil bytes, zip files, JSON and arrays."""

import io
import re
import zipfile

import numpy as np

NUMBERS = [0, 1, -1, 2, 3, 7, 255, 65_535, 1_048_576, 2**31 - 1, 2**32 - 1, 2**63 - 1, 10**30]
WORDS = [
    *("", " ", '"', "'", ",", ";", "\t", "\r", "\n", "\0", "\\", "\ufeff", "\u2028", "é", "😀"),
    *("nan", "inf", "-0", "1e999", "1e-999", "9" * 400, "1,2.3", "٣", "²", "$", "%", "(1)", "1e5%"),
    *("0000-00-00", "9999-12-31T23:59:59-23:00", "0001-01-01", "31/02/2020", "24:00", "sep=;"),
    *("=1+1", "<b>", "[", "{", "null", "\\ud800", "#", "a" * 3_000, "%Q", "{0}", "../up"),
]


def flip(data, random):
    """Blind to structure, though a number is as likely to be hit as any other part."""
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 6])):
        # Most formats keep their sizes and offsets at one end.
        near = random.choice([len(data), min(len(data), 200)])
        at = random.randrange(near + 1)
        at, size = random.choice([at, len(data) - at]), random.choice([1, 2, 4, 8, 60])
        match random.randrange(7):
            case 0:
                data[at : at + size] = random.randbytes(size)
            case 1:
                data[at : at + size] = (random.choice(NUMBERS) % 256**size).to_bytes(size, "little")
            case 2:
                del data[at : random.choice([at + size, len(data)])]
            case 3:
                data[at:at] = data[at : at + size] * random.choice([1, 50, 6_000])
            case 4:
                data[at:at] = random.choice(WORDS).encode()
            case 5 if found := list(re.finditer(rb"\d+", data)):
                start, end = random.choice(found).span()
                data[start:end] = b"%d" % random.choice(NUMBERS)
            case _:
                data[at : at + 1] = bytes(it ^ 1 << random.randrange(8) for it in data[at : at + 1])
    return bytes(data)


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return file.getvalue()


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(data, random, change=flip):
    """One member is changed and the checksums are made good, so that a parser gets to see it."""
    members = members_of(data)
    (name,) = random.choices(list(members), [len(it) + 50 for it in members.values()])
    match random.randrange(10):
        case 0:
            del members[name]
        case 1:
            members[flip(name.encode(), random).decode(errors="replace")[:200]] = members.pop(name)
        case _:
            members[name] = change(members[name], random)
    return zipped(members)


def retag(xml, random):
    """Well-formed still, with an attribute or a text that no program would write."""
    found = list(re.finditer(rb'(?<==")[^"]*(?=")|(?<=>)[^<>]+(?=<)', xml))
    if not found or random.random() < 0.3:
        return flip(xml, random)
    start, end = random.choice(found).span()
    cells = ["XFD1048576", "A1048576", "XFD1", "GJH900000", "A0", "ZZZZZZZZ1", "A1:XFD1048576"]
    new = random.choice(cells if re.match(rb"[A-Z]+\d", xml[start:end]) else NUMBERS + WORDS[15:30])
    return xml[:start] + str(new).encode() + xml[end:]


def rewrite(document, random):
    """Changes one value anywhere in decoded JSON, in place."""
    holder, key = random.choice(list(_places(document)))
    old, (other, other_key) = holder[key], random.choice(list(_places(document)))
    if random.random() < 0.15:
        del holder[key]
    elif isinstance(old, list) and old and random.random() < 0.7:
        holder[key] = random.choice([old[:-1], old + old[-1:], old[::-1], []])
    elif isinstance(old, int | float) and random.random() < 0.7:
        holder[key] = random.choice([old + 1, old - 1, 1e308, *NUMBERS])
    elif isinstance(other[other_key], str) and random.random() < 0.7:
        holder[key] = other[other_key]
    else:
        holder[key] = random.choice([None, True, [], {}, [[]], *NUMBERS[:4], random.choice(WORDS)])


def _places(holder):
    for key in list(holder)[:12] if isinstance(holder, dict) else range(min(len(holder), 6)):
        yield holder, key
        if isinstance(holder[key], list | dict):
            yield from _places(holder[key])


def bend(array, random):
    """Mostly by so little that the types and shapes still pass."""
    if not array.size or random.random() < 0.2:
        forms = array[:-1], array[:0], array[::-1], array.T, array[None], array.astype(np.float32)
        return random.choice([*forms, np.concatenate([array, array[-1:]]), np.array(1)])
    array, at = array.copy(), random.randrange(array.size)
    old, other = array.flat[at].item(), array.flat[random.randrange(array.size)].item()
    far = [1e308, -1e308, 5e-324] if array.dtype.kind == "f" else [array.size, 2**31 - 1]
    new = np.array(random.choice([old + 1, old - 1, other, 0, -1, *far])).astype(array.dtype)
    array.flat[at if random.random() < 0.8 else slice(None)] = new
    return array
