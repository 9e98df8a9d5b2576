import pytest
from model_server import Answer

from expert_router import InputError, ModelError, Scorer, clinfescore
from expert_router.text.encoder import DEFAULT_ENCODER, load_encoder, load_pretrained


def test_a_score_explains_every_fact():
    score = clinfescore(
        "Probably acute left mastoiditis due to Klebsiella, with fever. No otorrhea. There is a rash.",
        "Acute left mastoiditis due to Klebsiella. Fever, otorrhea and vertigo.",
    )

    main = score.matches[0].prediction
    assert (main.role, main.polarity, main.concept[:6]) == ("diagnosis", "present", "MONDO:")
    assert main.qualifiers == {"side": ("left",), "acuity": ("acute",), "organism": ("klebsiella",)}
    assert [match.reference.text for match in score.matches] == [
        "Acute left mastoiditis",
        "Klebsiella",
        "Fever",
    ]
    assert [(match.reference.text, match.reason) for match in score.contradicted] == [
        ("otorrhea", "one denies it")
    ]
    assert ([item.fact.text for item in score.missed], [item.fact.text for item in score.extra]) == (
        ["vertigo"],
        ["rash"],
    )
    assert score.signature.startswith("clinfescore:4|")


def test_the_best_fitting_alternative_counts():
    score = clinfescore("Hansen disease", ["Botulism", "Leprosy"])

    assert (score.f1, score.reference) == (1, "Leprosy")


@pytest.mark.parametrize("reference", ["", "  ", "...", None, [], ["", " "]])
def test_an_empty_reference_is_an_error(reference):
    with pytest.raises(InputError, match="reference is empty"):
        clinfescore("Botulism", reference)


@pytest.mark.parametrize(("prediction", "cause"), [(3.5, "should be text"), ("x " * 30_000, "The limit")])
def test_what_is_not_text_or_too_long_is_refused(prediction, cause):
    with pytest.raises(InputError, match=cause):
        clinfescore(prediction, "Botulism")


def test_a_batch_gives_what_single_pairs_do():
    pairs = [("The knee is puffy and warm.", "There is a swollen knee. No fever."), ("Tetanus", "Botulism")]

    assert Scorer().score_all(pairs * 2) == [Scorer().score(*pair) for pair in pairs] * 2


def test_an_encoder_can_come_from_a_folder(tmp_path):
    pair = ("The knee is puffy.", "There is a swollen knee.")
    default = clinfescore(*pair)
    from sentence_transformers import SentenceTransformer

    load_pretrained(SentenceTransformer, DEFAULT_ENCODER).save(str(tmp_path), create_model_card=False)
    from_folder = clinfescore(*pair, encoder=tmp_path)

    assert from_folder.f1 == default.f1
    assert from_folder.signature != default.signature


def test_the_default_encoder_gives_the_vectors_of_sentence_transformers(examples):
    from sentence_transformers import SentenceTransformer

    texts = [item.text for case in examples for stage in case.stages for item in stage.evidence]
    texts += [" ".join(texts), "", " MI\n", "Sjögren's 症候群 \0 🙂", "[SEP] [MASK]", *texts[0].split()]
    theirs = load_pretrained(SentenceTransformer, DEFAULT_ENCODER).encode(texts, normalize_embeddings=True)

    assert abs(load_encoder().encode(texts) - theirs).max() < 2e-6


def test_an_encoder_that_cannot_be_loaded_says_so(tmp_path):
    with pytest.raises(ModelError, match="Cannot load"):
        clinfescore("The knee is puffy.", "There is a swollen knee.", encoder=tmp_path)


def test_an_entailment_model_lowers_what_only_shares_words():
    scorer = Scorer(entailment="cross-encoder/nli-MiniLM2-L6-H768")
    reference = "The pain gets worse after meals."
    entailed, merely_alike = "Eating makes the pain worse.", "The pain is worst before meals."

    assert scorer.score(entailed, reference).recall > scorer.score(merely_alike, reference).recall
    assert scorer.score(merely_alike, reference).recall < clinfescore(merely_alike, reference).recall
    assert "nli-MiniLM2" in scorer.signature


def test_a_judge_gives_verdicts_and_the_code_does_the_arithmetic(server):
    server.respond = lambda request: {
        "facts": [
            {"reference": "Botulism", "prediction": "food poisoning", "role": "diagnosis", "verdict": "same"},
            {"reference": "frostbite", "role": "diagnosis", "verdict": "missed", "reason": "not there"},
        ]
    }
    score = clinfescore(
        "It is food poisoning", "Botulism and frostbite", model="openai/judge", api_base=server.url
    )

    assert (score.precision, score.recall, score.f1, score.verdict) == (1, 0.5, 0.6667, "partly")
    assert score.matches[0].prediction.span == (6, 20)
    assert "|judge:openai/judge|" in score.signature


@pytest.mark.parametrize(
    "reply",
    [
        "About 0.8.",
        {"facts": []},
        {"facts": [{"reference": "a", "prediction": "b", "role": "finding", "verdict": "ok"}]},
    ],
)
def test_an_unreadable_verdict_is_not_scored_rather_than_zero(server, reply):
    server.respond = lambda request: reply
    score = Scorer(model="openai/judge", api_base=server.url).score("Tetanus", "Botulism")

    assert (score.f1, score.precision, score.verdict) == (None, None, "not scored")
    assert score.note


def test_a_judge_that_cannot_be_reached_is_an_error(server):
    server.respond = lambda request: Answer(status=401, error={"message": "bad key"})
    with pytest.raises(ModelError, match="bad key"):
        Scorer(model="openai/judge", api_base=server.url).score("Tetanus", "Botulism")
