"""Office files as text, and whether a picture or PDF is whole."""

import random
import tracemalloc
import zipfile
from contextlib import suppress

import pytest

from made_files import PDF, document, links, office, packed_pdf, paragraph, png, workbook
from rashomon.work.formats import Broken, Unshowable
from rashomon.work.formats.media import identify, pages
from rashomon.work.formats.office import TEXT_LIMIT, office_text


@pytest.fixture
def read(tmp_path):
    def text_and_fingerprint(name, data):
        (tmp_path / name).write_bytes(data)
        return office_text(tmp_path / name)

    return text_and_fingerprint


def test_a_workbook_shows_values_formulas_and_formats(read):
    assert read("a.XLSX", workbook())[0] == [
        *("== Sheet Tides", "A1: Brest", "B2: =SUM(B1:B1) -> 4.5 [format 0.00]"),
        *("== Sheet Sum", "A1: Total"),
    ]


def test_a_document_shows_styles_tables_and_tracked_changes(read):
    heading = '<w:p><w:pStyle w:val="Heading1"/><w:r><w:t>Tides &amp; 潮</w:t></w:r></w:p>'
    row = f"<w:tr><w:tc>{paragraph('Brest')}</w:tc><w:tc>{paragraph('4 m')}</w:tc></w:tr>"
    tracked = "<w:p><w:del><w:delText>feet</w:delText></w:del><w:ins><w:t>metres</w:t></w:ins></w:p>"
    assert read("a.docx", document(heading + row + tracked))[0] == [
        *("== Body", "[Heading1] Tides & 潮", "| Brest | 4 m", "[deleted: feet][inserted: metres]")
    ]


def test_slides_come_in_the_order_of_the_show_with_their_notes(read):
    parts = {
        "ppt/p.xml": '<p><p:sldId id="7" r:id="r1"/><p:sldId id="8" r:id="r0"/></p>',
        "ppt/_rels/p.xml.rels": links(("slide", "1.xml"), ("slide", "2.xml")),
        "ppt/_rels/1.xml.rels": links(("notesSlide", "../ppt/n.xml")),
        **{f"ppt/{name}.xml": paragraph(text) for name, text in (("1", "End"), ("2", "Start"), ("n", "Bow"))},
    }
    assert read("a.pptx", office("ppt/p.xml", parts))[0] == [
        *("== Slide 1", "Start", "== Slide 2", "End", "== Notes on slide 2", "Bow")
    ]


def test_a_workbook_shows_fonts_fills_and_conditional_formats(read):
    looks = (
        '<fonts><font><sz val="11"/><name val="Calibri"/></font>'
        '<font><b/><sz val="11"/><color theme="4"/><name val="Arial"/></font></fonts>'
        '<fills><fill/><fill><fgColor rgb="FFFFFF00"/><bgColor rgb="FF000000"/></fill></fills>'
        '<dxfs><dxf><fill><bgColor rgb="FFFF0000"/></fill></dxf></dxfs>'
    )
    cells = (
        '<c r="B2" s="1"><v>4.5</v></c><conditionalFormatting sqref="B1:B9">'
        '<cfRule type="cellIs" operator="lessThan" dxfId="0"><formula>0</formula></cfRule>'
        "</conditionalFormatting>"
    )
    assert read("a.xlsx", workbook(cells, looks=looks))[0][1:4] == [
        "A1: Brest",
        "B2: 4.5 [format 0.00] {bold, colour theme 4, font Arial, fill FFFFFF00}",
        "B1:B9: conditional format, cellIs lessThan 0 {fill FFFF0000}",
    ]


def test_a_workbook_shows_the_colours_of_empty_cells_and_of_scales(read):
    looks = '<fills><fill/><fill><fgColor rgb="FFFFFF00"/></fill></fills>'
    cells = (
        '<c r="B2" s="1"/><c r="C2" s="0"/><c r="D2" s="1"/><conditionalFormatting sqref="B1:B9">'
        '<cfRule type="colorScale"><color rgb="FFFF0000"/><color theme="6"/></cfRule></conditionalFormatting>'
    )
    assert read("a.xlsx", workbook(cells, style="", looks=looks))[0][2:5] == [
        "B1:B9: conditional format, colorScale {colour FFFF0000, colour theme 6}",
        "Empty cells {fill FFFFFF00}: B2 D2",
        "== Sheet Sum",
    ]


def test_a_chart_shows_its_colours_on_a_slide_and_on_a_sheet(read):
    chart = {"c.xml": '<c><a:srgbClr val="003366"/></c>', "1.xml": "<s/>"}
    deck = {
        "m.xml": '<p><p:sldId r:id="r0"/></p>',
        "_rels/m.xml.rels": links(("slide", "1.xml")),
        "_rels/1.xml.rels": links(("chart", "c.xml")),
    }
    book = {
        "m.xml": '<w><sheet name="Tides" r:id="r0"/></w>',
        "_rels/m.xml.rels": links(("worksheet", "1.xml")),
        "_rels/1.xml.rels": links(("drawing", "d.xml")),
        "_rels/d.xml.rels": links(("chart", "c.xml")),
    }
    assert read("a.pptx", office("m.xml", chart | deck))[0][1:] == ["== Chart on slide 1", "{colour 003366}"]
    assert read("a.xlsx", office("m.xml", chart | book))[0] == ["== Sheet Tides [chart {colour 003366}]"]


def test_slides_show_their_theme_backgrounds_fonts_and_colours(read):
    run = '<a:rPr sz="2800" b="1" i="0"><a:srgbClr val="003366"/><a:latin typeface="Georgia"/></a:rPr>'
    parts = {
        "p.xml": '<p><p:sldId r:id="r0"/></p>',
        "_rels/p.xml.rels": links(("slide", "1.xml"), ("theme", "t.xml")),
        "t.xml": '<t><a:srgbClr val="C00000"/><a:latin typeface="Lato"/><a:latin typeface=""/></t>',
        "1.xml": f'<s><p:bg><a:schemeClr val="accent1"/></p:bg><p:spPr/>'
        f'<p:style><a:schemeClr val="lt1"/></p:style><a:p>{run}<a:t>Tides</a:t></a:p></s>',
    }
    assert read("a.pptx", office("p.xml", parts))[0] == [
        *("== Theme", "{colour C00000, font Lato}", "== Slide 1", "[background] {colour accent1}"),
        "Tides {28 pt, bold, colour 003366, font Georgia}",
    ]


def test_a_document_shows_its_main_styles_and_direct_formatting(read):
    style = '<w:style w:styleId="{}"><w:name w:val="{}"/><w:sz w:val="33"/></w:style>'.format
    parts = {
        "d.xml": '<w:p><w:b w:val="0"/><w:color w:val="FF0000"/><w:shd w:fill="auto"/><w:t>Ebb</w:t></w:p>',
        "_rels/d.xml.rels": links(("styles", "y.xml")),
        "y.xml": '<s><w:docDefaults><w:rFonts w:ascii="Arial"/></w:docDefaults>'
        f"{style('Titre1', 'heading 1')}{style('Grid', 'Light Grid')}"
        '<w:style w:styleId="TitleChar" w:customStyle="1" w:type="character"><w:b/></w:style></s>',
    }
    assert read("a.docx", office("d.xml", parts))[0] == [
        *("== Styles", "[default] {font Arial}", "[Titre1] {16.5 pt}", "== Body", "Ebb {colour FF0000}")
    ]


def test_a_pdfs_pages_are_counted_inside_compressed_objects_too():
    assert [pages(data) for data in (PDF, packed_pdf(120), PDF + packed_pdf(2))] == [1, 120, 3]


def test_a_pdf_whose_pages_cannot_be_counted_is_not_shown():
    for data in (
        packed_pdf(0),
        PDF + packed_pdf(120, pack=lambda data: data.hex().encode()),
        packed_pdf(10**6),
    ):
        with pytest.raises(Unshowable):
            pages(data)


def test_a_long_sheet_leaves_room_for_the_next(read):
    lines, _ = read("a.xlsx", workbook('<c r="C3"><v>123456789</v></c>' * 20_000))
    assert "[cut: " in lines[-3] and lines[-1] == "A1: Total" and len("\n".join(lines)) < TEXT_LIMIT


def test_dates_leave_a_fingerprint_alone_and_content_does_not(read):
    first = read("a.xlsx", workbook())[1]
    assert first == read("a.xlsx", workbook(year=2031))[1] != read("a.xlsx", workbook(style="0"))[1]
    assert identify(png((1, 2, 3), b"May")) == identify(png((1, 2, 3), b"June")) != identify(png((3, 2, 1)))
    dated = (PDF.replace(b"/Root", b"/CreationDate (D:%d)/Root" % year) for year in (2020, 2031))
    assert set(map(identify, dated)) == {identify(PDF)}


BROKEN = {
    "junk": b"\0\1 not a zip",
    "empty": b"",
    "truncated": document(paragraph("x"))[:-30],
    "bad XML": document("<w:p>"),
    "missing part": office("word/document.xml", {}),
    "entities": office("d.xml", {"d.xml": '<!DOCTYPE d [<!ENTITY a "aaaa">]><d>&a;</d>'}),
    "bzip2": document("", method=zipfile.ZIP_BZIP2),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_document_that_office_would_refuse_is_broken(read, name):
    with pytest.raises(Broken):
        read("a.docx", BROKEN[name])


@pytest.mark.parametrize("data", [b"", b"<svg/>", png((0, 0, 0))[:-9], PDF[:-20], b"\xff\xd8\xff\xe0 cut"])
def test_a_picture_or_pdf_that_is_not_whole_is_broken(data):
    with pytest.raises(Broken):
        identify(data)


BOMBS = {
    "long text": lambda: document(paragraph("a" * 60_000_000)),
    "deep": lambda: document("<a>" * 3_000_000),
    "many parts": lambda: office("d.xml", {f"{n:0200}": "" for n in range(12_000)}),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_in_little_memory(read, name):
    data = BOMBS[name]()
    tracemalloc.start()
    with pytest.raises(Unshowable):
        read("a.docx", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000


def test_damage_anywhere_in_a_workbook_is_reported_or_harmless(read):
    chance, whole, refused = random.Random(0), workbook(), 400
    for _ in range(refused):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        with suppress(Broken, Unshowable):
            assert read("a.xlsx", bytes(damaged))[0][0].startswith("== Sheet Tides")
            refused -= 1
    assert 100 < refused < 400
