"""Reads XMP, from a photo's file or from a sidecar."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from indexer.dates import recorded_date

MAX_BYTES = 2**23
# The first of these that holds a date counts. The dates of later edits are not among them.
DATE_PROPERTIES = (
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    "{http://ns.adobe.com/xap/1.0/}CreateDate",
    "{http://ns.adobe.com/exif/1.0/}DateTimeDigitized",
)
RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


def parse_xmp(packet: bytes) -> Element | None:
    """The packet's tree. None if it is too large, is not XML, or declares entities."""
    if len(packet) > MAX_BYTES:
        return None
    try:
        return fromstring(_text(packet), forbid_dtd=True)
    except (ParseError, ValueError):
        return None


def _text(packet: bytes) -> str:
    """The packet less its padding. A caption in a legacy encoding must not cost the rest."""
    encoding = "utf-8"
    if packet.startswith((b"\xff\xfe", b"<\0")):
        encoding = "utf-16-le"
    elif packet.startswith((b"\xfe\xff", b"\0<")):
        encoding = "utf-16-be"
    return packet.decode(encoding, errors="replace").strip("\ufeff\0 \t\r\n")


def xmp_date(packet: bytes) -> str | None:
    if (tree := parse_xmp(packet)) is None:
        return None
    # Deeper descriptions are of other files, such as those that were pasted into this one.
    descriptions = [each for rdf in tree.iter(f"{RDF}RDF") for each in rdf]
    values = (each.get(n) or each.findtext(n) for n in DATE_PROPERTIES for each in descriptions)
    return next(filter(None, map(recorded_date, values)), None)
