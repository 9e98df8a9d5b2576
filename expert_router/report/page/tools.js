// Tool calls, the sources that a hypothesis cites, and what was withheld from a case.

const WEB_ADDRESS = /^https?:\/\/[^\s/]/i;

function citationItem({ id, title, address }) {
  const link = { href: address, rel: "noopener noreferrer", target: "_blank" };
  return el("li", el("span.cite", id), " ", WEB_ADDRESS.test(address) ? el("a", link, title || address) : title);
}

function citationsBlock(citations = []) {
  return citations.length > 0 && el("ul.citations.note", { "aria-label": "Cites" }, citations.map(citationItem));
}

function toolCallItem({ tool, outcome, arguments: given, said }) {
  const line = [el("b", tool), " ", el(outcome === "failed" ? "span.failed" : "span", outcome)];
  const body = said && folded(outcome === "failed" ? "Error" : "Output", el("pre", { tabindex: 0 }, said));
  return el("li.tool-call", el("p.note", line), given && el("code", given), body);
}

function toolCallsBlock(title, calls) {
  return calls.length > 0 && el("div.tool-calls", el("h5", title), el("ol", calls.map(toolCallItem)));
}

function withheldBlock(reasons) {
  const total = reasons.reduce((sum, [, ids]) => sum + ids.length, 0);
  const lines = reasons.map(([reason, ids]) => [reason, ids.join(", ")]);
  const title = el("summary", `Withheld from this case (${count(total)})`);
  return total > 0 && el("details.withheld", title, labelled("remarks", lines));
}
