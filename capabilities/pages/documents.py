"""PDFs and sheets as text. This runs in a worker process, which is also the only one to load their libraries."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from html import escape
from typing import Literal

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.pages.limits import LONGEST_TEXT, MOST_CELLS, MOST_PDF_PAGES
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.web.downloads import file_name, file_type
from capabilities.web.messages import Response
from capabilities.web.text import whole_characters

DocumentKind = Literal["pdf", "workbook", "csv"]
_Rows = list[list[str]]
_ZIP_AND_OLE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK = re.compile(r"spreadsheet|ms-excel|\.(xls[xmb]?|ods)$", re.IGNORECASE)
_SEPARATED_VALUES = re.compile(r"text/(csv|tab-sep)|\.[ct]sv$", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f]")
_DELIMITERS = ",;\t"


def document_kind(response: Response) -> DocumentKind | None:
    """Go by the content where it says, since a site may send an error page under a document's name and type."""
    if response.body.startswith(b"%PDF-"):
        return "pdf"
    if response.body.startswith(_ZIP_AND_OLE):
        said = f"{response.media_type} {file_type(response)} {file_name(response)}"
        return "workbook" if _WORKBOOK.search(said) else None
    if _SEPARATED_VALUES.search(f"{response.media_type} {file_name(response)}") and not response.is_structured:
        return "csv"
    return None


def read_document(response: Response, kind: DocumentKind, formats: Sequence[str], secrets: SessionSecrets) -> Json:
    """Return `{title, content}`, or `{unreadable}` with the reason."""
    if kind == "pdf":
        return _read_pdf(response.body, formats, secrets)
    from python_calamine import CalamineError

    try:
        sheets = _within_limits(_csv_sheets(response.text) if kind == "csv" else _workbook_sheets(response.body))
    except (CalamineError, csv.Error) as error:
        if "Cell limit" in str(error):  # the reader's own, which has no type of error to itself
            raise _too_large(f"{MOST_CELLS:,} cells") from None
        return {"unreadable": "The sheet is damaged, or locked with a password."}
    sheets = secrets.shown(sheets)  # before a table's escapes can disguise a secret
    writers = {"markdown": _as_markdown, "text": _as_text, "html": _as_html}
    content: Json = {
        name: "\n\n".join(writers[name](*sheet) for sheet in sheets) for name in formats if name in writers
    }
    if kind == "csv" and "\ufffd" in response.text:
        cause = "The file is not in UTF-8, and the site does not say what it is in, so some letters are lost."
        return {"title": "", "content": content, "warning": f"{cause} The format `raw` gives the file itself."}
    return {"title": "", "content": content}


def _too_large(limit: str) -> Problem:
    return Problem("too_large", f"The document has more than {limit}. The format `raw` gives the file itself.")


def _read_pdf(body: bytes, formats: Sequence[str], secrets: SessionSecrets) -> Json:
    import pypdfium2

    texts, length = [], 0
    try:
        pdf = pypdfium2.PdfDocument(body)
        if len(pdf) > MOST_PDF_PAGES:
            raise _too_large(f"{MOST_PDF_PAGES:,} pages")
        title = pdf.get_metadata_value("Title")
        for page in pdf:
            texts.append("\n".join(page.get_textpage().get_text_bounded().splitlines()).strip())
            page.close()
            length += len(texts[-1])
            if length > LONGEST_TEXT:
                raise _too_large(f"{LONGEST_TEXT:,} characters")
    except pypdfium2.PdfiumError:
        return {"unreadable": "The PDF is damaged, or locked with a password."}
    if not length:
        return {"unreadable": "The PDF holds no text. It may be a scan."}
    # PDFium writes 2 for a hyphen at the end of a line, and other control characters for glyphs that it cannot name.
    text = _CONTROLS.sub("\ufffd", "\n\n".join(filter(None, texts)).replace("\x02", "-"))
    text = secrets.shown(whole_characters(text))
    every = {"markdown": text, "text": text, "html": f"<pre>{escape(text)}</pre>"}
    read: Json = {"title": secrets.shown(title), "content": {name: every[name] for name in formats if name in every}}
    if blank := texts.count(""):
        read["warning"] = f"{blank} of the PDF's {len(texts)} pages hold no text. They may be scans."
    return read


def _csv_sheets(text: str) -> Iterator[tuple[str, Iterable[Sequence[object]]]]:
    csv.field_size_limit(LONGEST_TEXT)
    delimiter = max(_DELIMITERS, key=text.partition("\n")[0].count)
    yield "", csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _workbook_sheets(body: bytes) -> Iterator[tuple[str, Iterable[Sequence[object]]]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.height * sheet.width > MOST_CELLS:
                raise _too_large(f"{MOST_CELLS:,} cells")
            yield about.name, sheet.to_python()


def _within_limits(sheets: Iterable[tuple[str, Iterable[Sequence[object]]]]) -> list[tuple[str, _Rows]]:
    """The sheets that hold anything, with rows of one length."""
    found, cells, length = [], 0, 0
    for name, values in sheets:
        rows: _Rows = []
        width = 0
        for row in values:
            texts = list(map(_cell_text, row))
            if any(texts):
                rows.append(texts)
                width, length = max(width, len(texts)), length + sum(map(len, texts))
            if cells + len(rows) * width > MOST_CELLS:
                raise _too_large(f"{MOST_CELLS:,} cells")
            if length > LONGEST_TEXT:
                raise _too_large(f"{LONGEST_TEXT:,} characters")
        cells += len(rows) * width
        if rows:
            found.append((name, [row + [""] * (width - len(row)) for row in rows]))
    return found


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet shows
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _as_markdown(name: str, rows: _Rows) -> str:
    def line(row: Iterable[str]) -> str:
        cells = ("<br>".join(cell.replace("|", "\\|").splitlines()) for cell in row)
        return f"| {' | '.join(cells)} |"

    table = "\n".join([line(rows[0]), line(["---"] * len(rows[0])), *map(line, rows[1:])])
    return f"## {name}\n\n{table}" if name else table


def _as_text(name: str, rows: _Rows) -> str:
    lines = ("\t".join(" ".join(cell.split()) for cell in row) for row in rows)
    return "\n".join([name, *lines] if name else lines)


def _as_html(name: str, rows: _Rows) -> str:
    caption = f"<caption>{escape(name)}</caption>" if name else ""
    lines = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    return f"<table>{caption}{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
