"""The shipped profiles, the optional ones, and what a user's file may say."""

import pytest

from expert_router import InputError
from expert_router.experts.profile import load_profiles, optional_profiles


def by_id(*arguments, **named):
    return {profile.id: profile for profile in load_profiles(*arguments, **named)}


def test_every_shipped_expert_has_checks_and_dangers_of_its_own():
    profiles = load_profiles(extra=optional_profiles())

    for key in ("checks", "must_not_miss"):
        lists = [getattr(profile, key).split("; ") for profile in profiles]
        items = [item for items in lists for item in items]
        assert all(3 <= len(items) <= 6 for items in lists)
        assert len(set(items)) >= 0.95 * len(items)


def test_optional_experts_join_only_when_asked_for():
    default = by_id()

    assert len(default) == 17
    assert optional_profiles() == ["pathology", "radiology", "surgery"]
    assert by_id(extra=["surgery", "surgery", "neurology"]).keys() - default.keys() == {"surgery"}
    assert by_id(extra="radiology").keys() - default.keys() == {"radiology"}


def test_an_unknown_optional_expert_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'radiologist'.*pathology, radiology, surgery"):
        load_profiles(extra=["radiologist"])


def test_an_optional_expert_can_be_edited(tmp_path):
    (tmp_path / "radiology.yaml").write_text("model: openai/sees")

    edited = by_id(tmp_path, ["radiology"])["radiology"]

    assert edited == by_id(extra=["radiology"])["radiology"].model_copy(update={"model": "openai/sees"})


def test_a_users_profile_takes_nothing_from_an_optional_one_that_was_not_asked_for(tmp_path):
    (tmp_path / "surgery.yaml").write_text("field: hand surgery")

    assert by_id(tmp_path)["surgery"].model_dump(exclude_defaults=True) == {
        "id": "surgery",
        "field": "hand surgery",
    }


def test_a_file_gives_an_expert_its_own_model_and_prompt(tmp_path):
    (tmp_path / "neurology.yaml").write_text(
        "checks: [the site, the tempo]\n"
        "instructions: Localize first.\n"
        "examples: [A plain one., {case: A weak hand., answer: A pressed nerve.}]\n"
        "model: openai/own\n"
        "api_base: http://127.0.0.1:8000/v1\n"
        "params: {temperature: 0.7, stop: [END]}\n"
    )

    profile = by_id(tmp_path)["neurology"]

    assert profile.checks == "the site; the tempo"
    assert profile.must_not_miss == by_id()["neurology"].must_not_miss
    assert profile.instructions == "Localize first."
    assert profile.examples == ("A plain one.", {"case": "A weak hand.", "answer": "A pressed nerve."})
    assert (profile.model, profile.api_base) == ("openai/own", "http://127.0.0.1:8000/v1")
    assert profile.params == {"temperature": 0.7, "stop": ["END"]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("checks: [1, 2]", "checks: should be a text, or a list"),
        ("instructions: {be: brief}", "instructions: should be a text"),
        ("examples: just one", "examples: should be a list"),
        ("examples: [3]", "examples: should be a list"),
        ("examples: ['']", "examples: .* none empty"),
        ("model: 4", "model: should be a LiteLLM name"),
        ("model: ' '", "model: should be a LiteLLM name"),
        ("api_base: SECRET:8000", "api_base: should be an address"),
        ("api_base: 'http://[SECRET'", "api_base: should be an address"),
        ("params: key=SECRET", "params: should be values by name"),
        ("params: {since: 2024-01-01}", "params: .* JSON can hold"),
        ("temperature: 0.7", "temperature: Extra inputs"),
    ],
)
def test_a_bad_value_is_refused_by_file_and_key_and_is_not_repeated(tmp_path, line, message):
    (tmp_path / "neurology.yaml").write_text(line)

    with pytest.raises(InputError, match=f"neurology.yaml, {message}") as refusal:
        load_profiles(tmp_path)

    assert "SECRET" not in str(refusal.value)
