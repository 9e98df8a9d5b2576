// The calls behind an opinion or a conclusion. Their text enters the page only when they are opened.

function callBlock({ about, parts }, place, calls, lines) {
  const part = ([title, numbers]) => [
    el("h5", title),
    el("pre", { tabindex: 0 }, numbers.map((number) => lines[number]).join("\n")),
  ];
  const title = calls.length > 1 && el("b", `Call ${place + 1} of ${calls.length}: `);
  return el("div.call", el("p.note", title, about), parts.map(part));
}

function callsBlock(packed, lines) {
  if (!packed) return null;
  const { spent, calls } = packed;
  const details = calls.length > 0 && el("details.calls", el("summary", "Prompt and raw reply"));
  const open = () => details.append(...calls.map((call, place) => callBlock(call, place, calls, lines)));
  if (details) details.addEventListener("toggle", open, { once: true });
  return [el("p.note.spent", spent), details];
}

/** The router's and the gatekeeper's, and any that the ledger does not tie to one opinion. */
function otherCallsBlock(calls, lines, isOpen) {
  const item = ([who, packed]) => el("div.caller", el("h4", expertName(who)), callsBlock(packed, lines));
  const title = el("summary", `Other calls at this stage (${calls.length})`);
  return calls.length > 0 && el("details.other", { open: isOpen }, title, el("div.opinions", calls.map(item)));
}
