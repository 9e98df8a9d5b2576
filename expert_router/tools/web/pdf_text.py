"""A program that writes the text of the PDF on its standard input. It imports nothing of this package."""

import sys
from io import BytesIO

MAX_PAGES, MAX_CHARACTERS, MAX_MEMORY = 40, 400_000, 2**30


def main() -> None:
    from pdfminer.high_level import extract_text

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    text = extract_text(BytesIO(sys.stdin.buffer.read()), maxpages=MAX_PAGES)
    if text.count("\f") >= MAX_PAGES and text.strip():
        text += f"\n\n(No more than {MAX_PAGES} pages of a PDF are read.)"
    sys.stdout.buffer.write(text[:MAX_CHARACTERS].encode(errors="replace"))


if __name__ == "__main__":
    main()
