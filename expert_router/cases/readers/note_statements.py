"""The statements of an assessment or a decision, and which of them name a diagnosis."""

import re
from collections.abc import Iterator

from expert_router.cases.readers.answers import looks_like_answer

_LONGEST_PASSAGE, _LONGEST_STATEMENT = 5000, 500
_ABBREVIATION = r"(?<!\bDr\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\bvs\.)(?<!\.\w\.)"
_BREAK = re.compile(
    rf"\n|(?<=[.!?]){_ABBREVIATION},? ?(?=[A-Z][a-z]| [A-Z#]|\d{{1,2}}[.)] )| (?=#?[2-9][.)] [A-Z])"
)
_SENTENCE_END = re.compile(rf"(?<=[\w)]{{3}}\.){_ABBREVIATION} (?=[a-z])")
_NUMBERING = re.compile(
    r"(?:[-*+•>#] ?|\(?\d{1,2}(?:[.)](?!\d)|$) ?|problem #?\d:? |axis i: )*", re.IGNORECASE
)
_STATUS = re.compile(
    r"(?:the )?(?:same|(?:as|see) (?:above|below)|same as .*|none|nil|n/?a|pending|deferred|stable"
    r"|improv(?:ed|ing)"
    r"|doing well|died|dead|death|deceased|alive|survived|recovered|cured|discharged(?: home)?|admitted"
    r"|yes|no|\W*)",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:(?:the |this |her |his )?(?:case|patient|imaging|images|histology|pathology|results"
    r"|scans?)(?: and \w+)? )?"
    r"(?:was |were )?(?:re-?)?(?:discussed|reviewed|presented (?:at|by|to)|seen (?:by|with))\b"
    r"|(?:date|time|name|chair|present|attend\w+|consultant|signed|intent|tnm|stage|staging"
    r"|performance status"
    r"|ecog|mrn|dob|trial\w*|site)\b[^:]{0,20}:",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"(?:(?:the |our |my )?(?:(?:most likely|likely|final|working|clinical|primary) )?"
    r"(?:diagnosis|impression|consensus|opinion|assessment)(?: is| was| of| ?:)(?: that of| that| of)?"
    r"|in (?:my|our) opinion,?|.{0,150}? (?:who presents|presenting|now admitted) with"
    r"|(?:the )?(?:board|mdt|panel|team|we|i) (?:agreed?s?|concluded?s?|confirm(?:ed|s)?|believe|think"
    r"|suspect|felt|feels?|thought|favou?r(?:ed|s)?)"
    r"(?: that| on)?(?: (?:a|the) diagnosis(?: of| is)?)?"
    r"|(?:[\w,'-]+ ){0,7}(?:consistent with|in keeping with|compatible with|suggestive of|diagnostic of"
    r"|diagnosed with|found to have)"
    r"|(?:[\w.'-]+ ){0,6}(?:\d{1,3}[ -]?(?:(?:year|month|week|day|yr)s?[ -]old|y/?o|[mf])|man|woman|male"
    r"|female)"
    r"(?: [\w-]+){0,3},? (?:with|who has|presenting with)"
    r"|(?:the )?(?:patient|he|she) (?:\w+ly )?(?:has|appears to have)|(?:this|it) (?:is|represents)"
    r"|(?:most )?likely|probable|probably|agreed:?|confirmed:?)(?: an?)? ",
    re.IGNORECASE,
)
VERDICT = re.compile(
    r"(?:^|(?<=[.!?] ))(?:The (?:MDT|(?:tumou?r )?board|multidisciplinary team) (?:ha[sd] |have )?"
    r"(?:agree|conclude|recommend|decide|advise|felt|feel|thought|think|favou?r)"
    r"|(?:The consensus|The final diagnosis|(?:My"
    r"|Our) (?:impression"
    r"|opinion|assessment|recommendation)) (?:is|was)\b|In (?:my|our) opinion\b"
    r"|I (?:think|believe|suspect) (?:that )?(?:s?he|this|the (?:patient|diagnosis|most likely))\b)"
    r".*+(?:\n[a-z].*+)*+",
    re.MULTILINE,
)
"""A conclusion that is given in a sentence, with the rest of its paragraph."""
_DENIAL = re.compile(r"\b(?:not|no|unlikely)\b", re.IGNORECASE)
_ORDER = (
    r"(?:(?:we|i|he|she|(?:the )?(?:patient|board|mdt|team)) )?(?:will|should|needs?|recommend\w*|advise\w*"
    r"|suggests?|plan(?:ned)?|start|begin|commence|continue|stop|give|treat|refer(?:ral)?|admit|discharge"
    r"|offer"
    r"|proceed|arrange|book|repeat|consider|await|check|order|obtain|monitor|observe|review|rediscuss"
    r"|prescribe"
    r"|follow[- ]?up|return|increase|reduce|for|to|rx|(?:not )?(?:suitable|fit|eligible"
    r"|a candidate) for)\b(?!-)"
)
_IS_ORDER = re.compile(_ORDER, re.IGNORECASE)
_TREATMENT = re.compile(
    r"therapy|ectomy|ostomy|plasty|oscopy|\b(?:chemo\w*|surgery|resection|excision|ablation|radiation"
    r"|biopsy|sabr"
    r"|sbrt|palliat\w+|supportive care|surveillance|antibiotics|treatment|management|adjuvant|neoadjuvant"
    r"|trial)\b"
    r"|\d ?mg\b(?!/)",
    re.IGNORECASE,
)
_DISEASE = re.compile(
    r"(?:oma|itis|osis|emia|pathy|penia|plasia)s?\b|\b(?:cancer|tumou?r|disease|syndrome|infection|failure"
    r"|fracture|metasta\w+|malignan\w+|n?sclc|induced|related|resistant|proven)\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(; |, (?:and |so |then )?| ?(?:->|→|=>) ?| [-–—]{1,2} |: )")
_FOR = re.compile(r"\b(?:for|of) (?:(?:the|his|her|an?) )?")


def statements_in(passage: str) -> list[str]:
    """Its sentences and the items of its lists, without their numbers and full stops."""
    lines = [" ".join(line.split()) for line in passage.lstrip()[:_LONGEST_PASSAGE].split("\n")]
    text = "".join(
        ("\n", " ")[_is_wrapped(*pair)] + pair[1] for pair in zip(["", *lines], lines, strict=False)
    )
    found = []
    for part in _BREAK.split(_SENTENCE_END.sub("\n", text)):
        part = part.strip()
        numbering = _NUMBERING.match(part)
        statement = part[numbering.end() if numbering else 0 :][:_LONGEST_STATEMENT].strip(" .,;:")
        if not _STATUS.fullmatch(statement):
            found.append(statement)
    return found


def _is_wrapped(above: str, line: str) -> bool:
    is_open = len(above.split()) >= 5 and not above.endswith((".", ":", "!", "?"))
    return is_open and (line[:1].islower() or above.endswith((",", " of", " with", " and", " the", " stage")))


def names_in(passage: str) -> Iterator[str]:
    """The diagnoses that it states, and then those that a treatment is said to be for."""
    statements = [statement for statement in statements_in(passage) if not _PREAMBLE.match(statement)]
    for statement in map(_without_lead_in, statements):
        first, *clauses = _CLAUSE.split(statement)
        if _is_plan(first) or (clauses[:1] == [": "] and looks_like_answer(first)):
            continue
        # 'Gout: started on colchicine' and 'Gout - first attack' name a problem, and then go on.
        for mark, clause in zip(clauses[::2], clauses[1::2], strict=True):
            if _is_plan(clause) or (
                mark[0] != "," and not (_DISEASE.search(clause) or "stage" in clause.lower())
            ):
                break
            first += mark + clause
        if not _STATUS.fullmatch(first):
            yield first
    for statement in statements:
        purpose = _FOR.split(_CLAUSE.split(statement)[0], maxsplit=1)[1:]
        if purpose and _DISEASE.search(purpose[0]) and not _is_plan(purpose[0]):
            yield purpose[0]


def _without_lead_in(statement: str) -> str:
    for _ in range(3):
        lead_in = _LEAD_IN.match(statement)
        if lead_in is None or _DENIAL.search(lead_in[0]):
            break
        statement = statement[lead_in.end() :]
    return statement


def _is_plan(clause: str) -> bool:
    head = _FOR.split(clause, maxsplit=1)[0]
    return bool(_IS_ORDER.match(clause) or (_TREATMENT.search(head) and not _DISEASE.search(head)))
