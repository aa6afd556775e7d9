"""A recording as it was saved: a HAR or a trace, plain, gzipped, or zipped with its bodies beside it."""

import gzip
import io
import zipfile
import zlib

from capabilities.basics import LARGEST_UPLOAD
from capabilities.codecs.json import parse_document
from capabilities.errors import Problem
from capabilities.recording.har import EXPORT_ADVICE, Attachments, read_har
from capabilities.recording.model import Recording
from capabilities.recording.trace import read_trace

_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"


def too_large() -> Problem:
    return Problem("too_large", f"Recordings may be {LARGEST_UPLOAD >> 20} MiB at most. Record only the task itself.")


def read_file(name: str, content: bytes) -> Recording:
    try:
        content, attachments = _unpacked(content)
        document = parse_document(content, "The file")
        del content  # as large as all that follows
        if isinstance(document, dict) and "exchanges" in document:
            return read_trace(document)
        return read_har(document, attachments)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Problem("invalid_recording", f"{name}: The archive cannot be read ({error}). Export it again.") from None
    except Problem as problem:
        raise Problem(problem.code.replace("_request", "_recording"), f"{name}: {problem.message}") from None


def _unpacked(content: bytes) -> tuple[bytes, Attachments]:
    if content.startswith(_GZIP_MAGIC):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LARGEST_UPLOAD + 1)
        if len(content) > LARGEST_UPLOAD:
            raise too_large()
    if not content.startswith(_ZIP_MAGIC):
        return content, {}
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(each.file_size for each in archive.infolist()) > LARGEST_UPLOAD:
        raise too_large()
    # macOS adds a twin of each file when it makes an archive.
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
    hars = [name for name in names if name.lower().endswith(".har")]
    if len(hars) != 1:
        advice = "Unpack it, and give the one that shows the task." if hars else EXPORT_ADVICE
        raise Problem("invalid_recording", f"The archive holds {len(hars) or 'no'} .har files. {advice}")
    return archive.read(hars[0]), {name.rpartition("/")[2]: archive.read(name) for name in names if name != hars[0]}
