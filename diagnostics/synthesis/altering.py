"""One altered copy of one image or text."""

import io
import re
from random import Random

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from diagnostics import images
from diagnostics.synthesis.plan import Synthesis

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_BESIDE = {
    key: keys[max(at - 1, 0) : at] + keys[at + 1 : at + 2]
    for keys in _KEY_ROWS
    for at, key in enumerate(keys)
}
# Chinese and Japanese put no spaces between words, so there each character counts as one.
_WORD = re.compile(r"(?:[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+)\s*")


def alter_image(picture: bytes, plan: Synthesis, background: bytes | None, luck: Random) -> bytes:
    """The scene is put together first. Light and lens then act on all of it, as in a camera."""
    image = _opened(picture)
    if plan.flip and luck.random() < 0.5:
        image = ImageOps.mirror(image)
    if plan.crop:
        width, height = _shrunk(image, luck.uniform(0, plan.crop))
        left, top = _somewhere(image, (width, height), luck)
        image = image.crop((left, top, left + width, top + height)).resize(image.size)
    if background is not None:
        behind = ImageOps.fit(_opened(background), image.size)
        if plan.paste:
            small, image = image.resize(_shrunk(image, plan.paste)), behind.copy()
            image.paste(small, _somewhere(image, small.size, luck))
        image = Image.blend(image, behind, plan.blend)
    if plan.brightness:
        factor = 1 + luck.uniform(-plan.brightness, plan.brightness)
        image = ImageEnhance.Brightness(image).enhance(factor)
    if plan.blur:
        image = image.filter(ImageFilter.GaussianBlur(luck.uniform(0, plan.blur) * max(image.size)))
    return images.stored(image)


def alter_text(text: str, plan: Synthesis, luck: Random) -> str:
    """At least one word is kept, since an empty text with a label would only mislead."""
    words = _WORD.findall(text)
    if not words:
        return text
    kept = [word for word in words if luck.random() >= plan.dropped_words] or [luck.choice(words)]
    typed = (_mistyped(word, luck) if luck.random() < plan.typos else word for word in kept)
    return "".join(typed).rstrip()


def _mistyped(word: str, luck: Random) -> str:
    """One letter doubled, missed, swapped with the next, or replaced by the key beside it."""
    letters = [at for at, letter in enumerate(word) if letter.isalpha()]
    if not letters:
        return word
    at = luck.choice(letters)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    slips = [letter * 2 + after]
    if len(letters) > 1:
        slips.append(after)
    if after[:1].isalpha() and after[0] != letter:
        slips.append(after[0] + letter + after[1:])
    if beside := _BESIDE.get(letter.lower()):
        slips.append(luck.choice(beside) + after)
    return before + luck.choice(slips)


def _opened(picture: bytes) -> Image.Image:
    return Image.open(io.BytesIO(picture), formats=["JPEG"])


def _shrunk(image: Image.Image, by: float) -> tuple[int, int]:
    return max(1, round(image.width * (1 - by))), max(1, round(image.height * (1 - by)))


def _somewhere(image: Image.Image, size: tuple[int, int], luck: Random) -> tuple[int, int]:
    return luck.randint(0, image.width - size[0]), luck.randint(0, image.height - size[1])
