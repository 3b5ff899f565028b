"""The smallest Office files, pictures and PDFs that are whole."""

import io
import struct
import zipfile
import zlib

PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
)


def packed_pdf(pages, pack=zlib.compress):
    """As pdfTeX and qpdf write one, with the pages inside a compressed object stream."""
    stream = pack(b"<</Type /Page/Parent 2 0 R>>" * pages + b"<</Type/Pages/Count %d>>" % pages)
    return (
        b"%PDF-1.5\n5 0 obj\n<</Filter/FlateDecode/Type/ObjStm>>\nstream\r\n"
        + stream
        + b"\nendstream\nendobj\n"
        b"6 0 obj<</Type/XRef/Root 1 0 R>>endobj\n%%EOF\n"
    )


def links(*pairs):
    rows = (f'<Relationship Id="r{n}" Type="x/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(pairs))
    return f"<Relationships>{''.join(rows)}</Relationships>"


def office(main, parts, year=2020, method=zipfile.ZIP_DEFLATED):
    fixed = {"[Content_Types].xml": "<Types/>", "_rels/.rels": links(("officeDocument", main))}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in {**fixed, "docProps/core.xml": f"<made>{year}</made>", **parts}.items():
            archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), text, method)
    return packed.getvalue()


def workbook(cells='<c r="B2" s="1"><f>SUM(B1:B1)</f><v>4.5</v></c>', style="0.00", looks="", **options):
    related = (
        ("worksheet", "/xl/1.xml"),
        ("worksheet", "2.xml"),
        ("sharedStrings", "s.xml"),
        ("styles", "y.xml"),
    )
    parts = {
        "xl/workbook.xml": '<workbook><sheet name="Tides" r:id="r0"/>'
        '<sheet name="Sum" r:id="r1"/></workbook>',
        "xl/_rels/workbook.xml.rels": links(*related),
        "xl/1.xml": f'<worksheet><c r="A1" t="s"><v>0</v></c>{cells}</worksheet>',
        "xl/2.xml": '<worksheet><c r="A1" t="inlineStr"><is><t>Total</t></is></c></worksheet>',
        "xl/s.xml": "<sst><si><r><t>Br</t></r><r><t>est</t></r></si></sst>",
        "xl/y.xml": f'<s><numFmt numFmtId="164" formatCode="{style}"/>'
        f'{looks}<cellXfs><xf/><xf numFmtId="164" fontId="1" fillId="1"/></cellXfs></s>',
    }
    return office("xl/workbook.xml", parts, **options)


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def document(body, **options):
    return office("word/document.xml", {"word/document.xml": f"<w:document>{body}</w:document>"}, **options)


def png(colour, note=b""):
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", 2, 2, 8, 2, 0, 0, 0),
        b"tEXtdate\0" + note,
        b"IDAT" + zlib.compress((b"\0" + bytes(colour) * 2) * 2),
        b"IEND",
    )
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
