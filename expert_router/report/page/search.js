// Searching the cases. A word is found only where a word starts, so "urology" is not in "neurology".

const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();
const searchWords = (query) => searchable(query).split(/\s+/).filter(Boolean);
const ENDS_IN_A_WORD = /[\p{L}\p{N}]$/u;
const NEEDS_NO_SPACE = /^[^\p{L}\p{N}]|^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

function hasWord(text, word) {
  if (NEEDS_NO_SPACE.test(word)) return text.includes(word);
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!ENDS_IN_A_WORD.test(text.slice(Math.max(0, at - 2), at))) return true;
  }
  return false;
}

function searchFields(row) {
  const fields = [
    ["id", row.id],
    row.failure ? ["cause of failure", row.failure] : ["diagnosis", row.answer],
    ["reference", row.reference],
    ...row.flags.map((flag) => ["flag", flag]),
    ...Object.entries(row.metadata),
    ...row.experts.map((id) => [row.failed_experts.includes(id) ? "failed expert" : "expert", expertName(id)]),
    ...row.causes.map((cause) => ["cause of failure", cause]),
  ];
  return fields.filter(([, text]) => text).map(([name, text]) => ({ name, text, key: searchable(text) }));
}

/** The first field that holds each word, or null if some word is in none. */
function matchedFields(row, words) {
  row.fields ??= searchFields(row);
  const found = words.map((word) => row.fields.find(({ key }) => hasWord(key, word)));
  return found.includes(undefined) ? null : [...new Set(found)];
}

function matchNote(row, words) {
  const fields = words.length ? matchedFields(row, words) : [];
  return fields.map(({ name, text }) => el("small.match.clamp", `found in ${name}: `, el("b", text)));
}
