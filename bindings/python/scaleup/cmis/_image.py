"""A module's memory, and the dumps that it comes from."""

import codecs
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self, TypeAlias, TypeVar

from .._generated import cmis as _c
from .._generated.cmis import Layout, NoHexRows, SecondModule, Spec, TooManyPages
from .._inputs import octets
from .._native import Handle
from .._values import Buffer, Error
from ._known import Known, known_in, partial_pages_as_text, start_of
from ._report import Report, each, report_of

T = TypeVar("T")

Dump: TypeAlias = str | Buffer | os.PathLike[str]
"""Text, the bytes of a binary or a text dump, or the `Path` of either. A `str` is never a path."""

# A module's memory has such bytes, and text has none.
_BINARY = re.compile(rb"[\x00-\x06\xff]")


def upper_page(number: int, bank: int = 0) -> int:
    """An upper page of any bank. In bank 0, that is just its number."""
    if not (0 <= number <= 0xFF and 0 <= bank < 32):
        raise ValueError("a page's number is from 0 to 255, and its bank from 0 to 31")
    return bank << 8 | number


class RunsDiffer(Error, ValueError):
    """The text has several readings of one module, and they differ. `runs` gives each."""

    code = 0
    """The C API has no status for this error, because it uses the first run."""


class Image:
    """Any set of a module's bytes: from a dump, or written by hand.

    A page is `LOWER`, `A2`, the number of an upper page, or `upper_page(number, bank)`. Offsets are
    the standards' own, so an upper page starts at 128.
    """

    def __init__(
        self, dump: Dump = b"", *, page: int | None = None, spec: Spec | str | None = None
    ) -> None:
        """Reads the dump of one module, as `decode` does. With no dump, the image is empty."""
        content = _content(dump)
        if isinstance(content, str):
            self._load_text(content, page)
        elif page is not None:
            raise ValueError("page is only for text; use `set` for the bytes of one page")
        else:
            self._load(lambda module: _c.module_load_binary(module, content))
        if spec is not None:
            _c.module_set_spec(self._handle, spec)

    @classmethod
    def _loaded(cls, load: Callable[[Handle], T]) -> tuple[Self, T]:
        image = cls.__new__(cls)
        return image, image._load(load)

    def _load(self, load: Callable[[Handle], T], pages: int = 32) -> T:
        """Gives `load` more room until that is enough."""
        while True:
            handle = _c.module_init(_c.module_arena_len(pages), pages)
            try:
                result = load(handle)
            except TooManyPages:
                if pages == _c.MAX_PAGES:
                    raise
                pages = min(8 * pages, _c.MAX_PAGES)
            else:
                self._handle, self._capacity = handle, pages
                return result

    def _load_text(self, text: str, page: int | None) -> None:
        try:
            self._load(partial(_c.text_load, text, page))
        except SecondModule as error:
            raise SecondModule(f"{error}, or use cmis.runs for all of them") from None
        except NoHexRows as error:
            if "\n" in text:
                raise
            raise NoHexRows(f"{error}; if this is a file's name, pass it as a Path") from None
        # The library joins readings that agree, so any second run differs from the first.
        if later := runs(text, page=page)[1:]:
            raise RunsDiffer(
                f"line {later[0].line}: the module is read again here, and has changed; "
                "use cmis.runs for each reading"
            )

    def __getstate__(self) -> tuple[Known, Spec | None]:
        state = known_in(self._handle, self.pages), self._spec()
        # The reader of text drops what looks like filler, and nothing may be lost in silence.
        trial = type(self).__new__(type(self))
        trial.__setstate__(state)
        if known_in(trial._handle, trial.pages) != state[0]:
            raise TypeError("cannot pickle this Image: a page with gaps would not come back whole")
        return state

    def __setstate__(self, state: tuple[Known, Spec | None]) -> None:
        known, spec = state
        text = partial_pages_as_text(known)
        self._load(lambda module: _c.text_load(text, None, module) if text else None)
        for page, values in known.items():
            if isinstance(values, bytes):
                self.set(page, start_of(page), values)
        if spec is not None and spec is not self._spec():
            _c.module_set_spec(self._handle, spec)

    def _spec(self) -> Spec | None:
        try:
            return _c.module_summary(self._handle).spec
        except Error:
            return None

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __copy__(self) -> Self:
        return self._loaded(lambda module: _c.module_copy(module, self._handle))[0]

    @property
    def pages(self) -> tuple[int, ...]:
        """The pages of which any byte is known."""
        return each(partial(_c.module_page, self._handle))

    def get(self, page: int, offset: int, length: int = 1) -> bytes:
        """Plain bytes. Raises `NotCaptured`, or `NotInModule` for a page of a flat module."""
        return _c.module_bytes(self._handle, page, offset, length)

    def set(self, page: int, offset: int, data: Buffer | Iterable[int]) -> Self:
        """Writes bytes. The whole page then counts as captured, and unknown bytes become zero."""
        data = octets(data)
        try:
            _c.module_set_bytes(self._handle, page, offset, data)
        except TooManyPages:
            room = min(8 * self._capacity, _c.MAX_PAGES)
            self._load(lambda module: _c.module_copy(module, self._handle), room)
            _c.module_set_bytes(self._handle, page, offset, data)
        return self

    def decode(self) -> Report:
        """Decodes the whole image. It raises the same errors as the function `decode`."""
        return report_of(self._handle)


@dataclass(frozen=True)
class Run:
    """One pass over one module's pages. Escape its names before they reach a terminal.

    Attributes:
        port: The port, interface, bus or file, such as `Ethernet8`.
        host: The machine in the shell's prompt, if the text has prompts of more than one.
        line: The line on which it starts, from 1.
        layout: The layout of its first rows.
        image: Its bytes.
    """

    port: str | None
    host: str | None
    line: int
    layout: Layout
    image: Image


def decode(dump: Dump, *, page: int | None = None, spec: Spec | str | None = None) -> Report:
    """Decodes the dump of one module.

    A binary dump is in the layout of Linux's optoe driver or `ethtool -m DEV raw on`. Text is from
    `ethtool -m DEV hex on`, `sfputil show eeprom-hexdump`, `mlxlink --cable --dump`, `hexdump -C`,
    `xxd` or `i2cdump`. `page` is for rows that start in an upper page which nothing names. `spec`
    is for a dump without its lower page, or a module with a vendor's own identifier.

    Raises `NoModule` for an empty cage, `NotInModule` for an unknown kind of module, `NotCaptured`
    without a lower page, and a `ValueError` such as `BadHexRow` for bad text. A text of several
    modules raises `SecondModule`, and one of several readings that differ raises `RunsDiffer`. Use
    `runs` for those.
    """
    return Image(dump, page=page, spec=spec).decode()


def runs(dump: Dump, *, page: int | None = None, spec: Spec | str | None = None) -> tuple[Run, ...]:
    """Every module in a text dump, and every pass over one, in order. There is at least one."""
    content = _content(dump)
    if not isinstance(content, str):
        raise NoHexRows("the dump is binary, and so of one module; use decode")
    text = _c.text_init(_c.TEXT_ARENA_LEN, content, page, spec)

    def run(index: int) -> Run | None:
        image, origin = Image._loaded(partial(_c.text_run, text, index))
        if origin is None:
            return None
        if spec is not None:
            _c.module_set_spec(image._handle, spec)
        port, host = (None if it is None else it.decode() for it in (origin.port, origin.host))
        return Run(port, host, origin.line, origin.layout, image)

    try:
        return each(run)
    finally:
        _c.text_release(text)


def _content(dump: Dump) -> str | bytes:
    """A dump's text, or its bytes if it is binary."""
    if isinstance(dump, str):
        return dump
    data = Path(dump).read_bytes() if isinstance(dump, os.PathLike) else bytes(octets(dump))
    # PowerShell saves a command's output as UTF-16.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    return data if not data or _BINARY.search(data) else data.decode("utf-8-sig", "replace")
