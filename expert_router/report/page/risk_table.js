// The columns and filters of the table of cases, where the task is to predict an outcome.

const RISK_VERDICTS = ["failed", "missed event", "false alarm", "caught event", "rightly quiet"];
const RISK_VERDICT_TONES = ["failed", "wrong", "partly", "correct", "correct"];

/** `alarm` is the risk, in percent, from which a case counts as a predicted event. */
function riskVerdict({ failure, risk, happened }, alarm) {
  if (failure) return "failed";
  if (risk === null || happened === null) return null;
  const isRaised = Number((100 * risk).toFixed(9)) >= alarm;
  if (happened) return isRaised ? "caught event" : "missed event";
  return isRaised ? "false alarm" : "rightly quiet";
}

function riskVerdictBadge(row, alarm) {
  const verdict = riskVerdict(row, alarm);
  if (!verdict) return null;
  const tone = RISK_VERDICT_TONES[RISK_VERDICTS.indexOf(verdict)];
  const sign = el("span", { "aria-hidden": true }, `${VERDICT_SIGNS[tone === "partly" ? "wrong" : tone]} `);
  return el(`span.badge.${tone}`, { title: !row.failure && `With the alarm at ${alarm}%` }, sign, verdict);
}

function riskColumns(rows) {
  const baselines = [...new Set(rows.flatMap((row) => Object.keys(row.baselines)))];
  const error = ({ risk, happened }) => (risk === null || happened === null ? null : Math.abs(happened - risk));
  return [
    NAME_COLUMN,
    numberColumn("risk", (row) => row.risk, riskText),
    { title: "outcome", kind: "verdict", key: (row) => row.happened, cell: (row) => outcomeBadge(row.happened) },
    {
      title: "verdict",
      kind: "verdict",
      key: (row, { alarm }) => (riskVerdict(row, alarm) ? RISK_VERDICTS.indexOf(riskVerdict(row, alarm)) : null),
      cell: (row, table) => [riskVerdictBadge(row, table.alarm), row.failure && el("small.lost.clamp", row.failure)],
    },
    numberColumn("error", error, (value) => value.toFixed(2)),
    ...baselines.map((name) => numberColumn(name, (row) => row.baselines[name] ?? null, riskText)),
  ];
}

function riskLayout(rows) {
  const isKnown = rows.some((row) => row.happened !== null);
  const gets = (verdict) => (row, { alarm }) => riskVerdict(row, alarm) === verdict;
  const ofOutcomes = [
    ["missed events", gets("missed event")],
    ["false alarms", gets("false alarm")],
    ["happened", (row) => row.happened === true],
    ["did not happen", (row) => row.happened === false],
    ["outcome not known", (row) => row.happened === null],
  ];
  const isEmpty = ({ title }) => !isKnown && (title === "error" || (title === "verdict" && !rows.some((r) => r.failure)));
  return {
    columns: riskColumns(rows).filter((column) => !isEmpty(column)),
    filters: new Map([
      ["all", () => true],
      ["alarms", (row, { alarm }) => riskVerdict({ ...row, happened: true }, alarm) === "caught event"],
      ...(isKnown ? ofOutcomes : []),
      ["failed", gets("failed")],
      ...TROUBLE_FILTERS,
    ]),
    rareFilters: ["outcome not known", "expert failed", "flagged"],
    placeholder: "Search ids, metadata, experts",
    hasAlarm: true,
    note: `A risk at or above the alarm counts as a predicted event. That decides the ${
      isKnown ? "verdicts and filters here, and none of the figures above. Error is the gap between the risk and the outcome, 1 or 0." : "filter of alarms."
    }`,
  };
}
