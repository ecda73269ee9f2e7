"""Files that are a stream of numbers, in which line breaks mean nothing."""

import re

import numpy as np

from planted.core.arrays import Array
from planted.core.words import quoted
from planted.io.sources import FileError, PathLike, as_utf8, read_bytes

COMMENT = re.compile(rb"(#|%|^c\s).*", re.MULTILINE)


class Tokens:
    def __init__(self, path: PathLike) -> None:
        self._text = COMMENT.sub(lambda found: b"\n" * found[0].count(b"\n"), as_utf8(read_bytes(path), None, []))
        self._words, self._at = self._text.split(), 0

    @property
    def left(self) -> int:
        return len(self._words) - self._at

    def refusal(self, cause: str, offset: int = -1) -> FileError:
        """Blame a word, by its offset from the next."""
        counts = np.cumsum([len(line.split()) for line in self._text.splitlines()])
        return FileError(f"line {min(counts.searchsorted(self._at + offset, 'right') + 1, len(counts))}", cause)

    def _take(self, count: int, what: str) -> list[bytes]:
        if count > self.left:
            raise self.refusal(f"the file ends before {what} is complete.", self.left - 1)
        self._at += count
        return self._words[self._at - count : self._at]

    def word(self, what: str) -> str:
        return self._take(1, what)[0].decode(errors="replace")

    def wholes(self, count: int, what: str) -> list[int]:
        words = self._take(count, what)
        for at, word in enumerate(words):
            if not word.isdigit() or len(word) > 18:
                raise self.refusal(
                    f"{what} needs a whole number, not {quoted(word.decode(errors='replace'))}.", at - count
                )
        return list(map(int, words))

    def whole(self, what: str) -> int:
        return self.wholes(1, what)[0]

    def numbers(self, count: int, what: str) -> Array:
        """Read finite numbers of 0 or more."""
        words = self._take(count, what)
        try:
            values = np.array(list(map(float, words)))
        except ValueError:
            values = np.array(
                [float(word) if re.fullmatch(rb"\d+\.?\d*([eE][-+]?\d+)?", word) else np.nan for word in words]
            )
        if not (sound := (values >= 0) & (values < np.inf)).all():
            word = quoted(words[sound.argmin()].decode(errors="replace"))
            raise self.refusal(f"{what} needs finite numbers of 0 or more, not {word}.", int(sound.argmin()) - count)
        return values

    def end(self, what: str) -> None:
        if self.left:
            raise self.refusal(f"there is more after {what}. Check the counts at the top.", 0)
