"""A model expert searches and opens the library."""

from model_server import calling, conclusion, opinion
from ward_library import DIVER, DOCUMENTS, KEEPER, SMELTER, WELDER, WELDER_RETOLD, hypotheses, save_documents


def making(*calls, cites=()):
    def respond(request):
        if request.role == "chair":
            return conclusion("Psittacosis")
        answer = opinion("Psittacosis")
        answer["hypotheses"][0]["supporting"] = list(cites)
        return answer if request.tool_results else calling(*calls)

    return respond


def told(server):
    return next(request.tool_results for request in reversed(server.requests) if request.tool_results)


def test_a_search_gives_the_fitting_words_and_the_page_to_open(panel, server, tmp_path):
    long = "Birds are kept in many homes. " * 150 + DOCUMENTS["Psittacosis"]
    library = save_documents(tmp_path / "notes.jsonl", DOCUMENTS | {"Psittacosis": long})
    server.respond = making(
        ("library_search", {"query": "lorikeet droppings wombat"}),
        ("library_open", {"id": "notes:1", "page": 2}),
        ("library_open", {"id": "notes:1", "page": 3}),
        ("library_search", {"query": "lorikeet", "kind": "cases"}),
        cites=["notes:1", "notes:2"],
    )

    result = panel(library=library, tools=["library"], top_k=1).diagnose(KEEPER)

    found, opened, past_the_end, of_cases = told(server)
    assert all(
        part in found
        for part in ("[notes:1]", "page 2 of 2", "lorikeet", "dried droppings", "No entry has: wombat.")
    )
    assert "Gout" not in found
    assert "severe headache" in opened
    assert "ends at page 2" in past_the_end
    assert "Nothing matches" in of_cases
    assert [citation.id for citation in hypotheses(result)["psittacosis"].citations] == ["notes:1"]


def test_a_name_gives_the_opening_and_an_unknown_name_gives_nothing(panel, server, tmp_path):
    text = "It comes from birds.\n# Links\nPsittacosis leaflet. Psittacosis society. Psittacosis trials."
    library = save_documents(tmp_path / "notes.jsonl", {"Psittacosis": text, "Gout": "A painful syndrome."})
    server.respond = making(*(("library_search", {"query": q}) for q in ("psittacosis", "wombat syndrome")))

    panel(library=library, tools=["library"], top_k=1).diagnose(KEEPER)

    by_name, unknown = told(server)
    assert "comes from birds" in by_name
    assert "No entry has: wombat." in unknown
    assert "Gout" not in unknown


def test_a_twin_can_be_neither_found_nor_opened_even_from_the_cache(panel, server, tmp_path):
    server.respond = making(
        ("library_search", {"query": "galvanised ducting"}), ("library_open", {"id": "cases:retold"})
    )
    router = panel(library=[WELDER_RETOLD, SMELTER, DIVER], tools=["library"], top_k=1, one_stage=True)

    router.run([KEEPER], tmp_path / "run", progress=False)
    assert all("works as a welder" in output for output in told(server))
    router.run([KEEPER, WELDER], tmp_path / "run", progress=False)

    found, opened = told(server)
    assert "cases:smelter" in found
    assert "retold" not in found
    assert "No entry has: ducting." in found
    assert "There is no entry" in opened
