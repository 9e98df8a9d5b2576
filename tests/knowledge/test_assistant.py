import time

from expert_router import Evidence
from expert_router.core.assistant import assisted
from expert_router.core.case import Term
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.text.encoder import load_encoder

TEXT = "A girl has hypokalemia and cramps, but no hypertension. Gout was ruled out. Read elsewhere."


def test_a_second_process_reads_the_same_and_is_gone_afterwards():
    knowledge = load_knowledge(Sources.packaged())
    reading, probabilities = knowledge.score((TEXT,))

    with assisted(knowledge):
        for _ in range(1200):
            if ask := knowledge.assistant:
                break
            time.sleep(0.1)
        assert ask((TEXT,))[0] == reading
        assert (knowledge.assess([Evidence(text=TEXT)]).probabilities == probabilities).all()
        coded = (TEXT, (Term(id="HP:0001250"),), False)
        assert list(ask((coded,))[0].present) == [knowledge.ontology.finding("HP:0001250")]

    assert knowledge.assistant is None
    assert ask((TEXT,)) is None


def test_a_second_process_encodes_the_same():
    encoder = load_encoder()
    vectors = encoder.encode([TEXT])

    with assisted(encoder):
        for _ in range(1200):
            if ask := encoder.assistant:
                break
            time.sleep(0.1)
        assert (ask((TEXT,)) == vectors).all()
    encoder.assistant = ask
    try:
        assert (encoder.encode([TEXT]) == vectors).all()
    finally:
        encoder.assistant = None
