"""MedQuAD: the National Institutes of Health's answers on diseases, as one document a page."""

import zipfile
from xml.etree import ElementTree

from expert_router.files.downloads import PublicArchive, fetch
from expert_router.memory.library.entry import Entry

ARCHIVE = PublicArchive(
    folder="library/medquad",
    name="MedQuAD.zip",
    repository="abachaa/MedQuAD",
    commit="577bd37b96c02d1833b2c9eed2de9f96964e96cb",
    # Folders 10 to 12 have no answers.
    path="[1-9]_*/*.xml",
    sha256="fc881d91cc023ec9f012b85ef8083f022b14706b4c7d32442fb41d6ea00ac2fd",
)


def read_medquad() -> list[Entry]:
    with zipfile.ZipFile(fetch(ARCHIVE)) as archive:
        pages = [ElementTree.fromstring(archive.read(name)) for name in ARCHIVE.members(archive).values()]
    entries = (_entry(page, number) for number, page in enumerate(pages))
    return [entry for entry in entries if entry.title and entry.text]


def _entry(page: ElementTree.Element, number: int) -> Entry:
    def named(*tags: str) -> list[ElementTree.Element]:
        return [element for element in page.iter() if element.tag.lower() in tags]

    sections = [
        f"# {question.get('qtype', '').capitalize()}\n{' '.join(answer.text.split())}"
        for question, answer in zip(named("question"), named("answer"), strict=True)
        if answer.text and answer.text.strip()
    ]
    return Entry(
        id=f"medquad-{number}",
        title=(named("focus", "doctitle-focus")[0].text or "").strip(),
        text="\n".join(sections),
        address=page.get("url", ""),
        other_names=tuple(name.text.strip() for name in named("synonym") if name.text),
    )
