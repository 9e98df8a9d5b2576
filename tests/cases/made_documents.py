"""Word and PDF files for tests, written as other programs write them."""

import docx
from docx.oxml import parse_xml
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, StreamObject

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def bold(text):
    return run(text, "<w:b/>")


def paragraph(*runs, style="Normal"):
    inside = "".join(part if part.startswith("<") else run(part) for part in runs)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{inside}</w:p>'


def heading(text, level=2):
    return paragraph(text, style=f"Heading{level}")


def cell(content="", properties=""):
    inside = content if content.startswith(("<w:p>", "<w:tbl>")) else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{inside}</w:tc>"


def table(*rows):
    cells = ("".join(part if part.startswith("<w:tc>") else cell(part) for part in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def save_word(path, *blocks):
    document = docx.Document()
    for block in parse_xml(f"<w:body {NAMESPACES}>{''.join(blocks)}</w:body>"):
        document.element.body.insert(-1, block)
    document.save(path)
    return path


def at(x, y, text, font="Plain", size=10):
    """A string on a PDF's page, with y counted from the top."""
    return f"BT /{font} {size} Tf {x} {800 - y} Td <{text.encode('cp1252').hex()}> Tj ET\n"


def lines(y, *texts, x=70):
    return "".join(at(x, y + 12 * number, text) for number, text in enumerate(texts))


def picture(width, height):
    return f"q {width} 0 0 {height} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def pdf_object(**entries):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(v) if type(v) is str else v for key, v in entries.items()}
    )


def pdf_writer(*pages):
    writer = PdfWriter()
    fonts = {
        name: pdf_object(Type="/Font", Subtype="/Type1", BaseFont=base, Encoding="/WinAnsiEncoding")
        for name, base in {"Plain": "/Helvetica", "Bold": "/Helvetica-Bold"}.items()
    }
    fonts["Standard"] = pdf_object(
        Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/StandardEncoding"
    )
    fonts["Unmapped"] = pdf_object(
        Type="/Font",
        Subtype="/Type0",
        BaseFont="/Own",
        Encoding="/Identity-H",
        DescendantFonts=ArrayObject([pdf_object(Type="/Font", Subtype="/CIDFontType2", BaseFont="/Own")]),
    )
    for drawing in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        stream.set_data(drawing.encode())
        page[NameObject("/Resources")] = pdf_object(Font=pdf_object(**fonts))
        page.replace_contents(stream)
    return writer


def save_pdf(path, *pages):
    pdf_writer(*pages).write(path)
    return path
