// Which marks go to the server, and what is still missing. The server has the last word on both.

export const [CORRECT, NEUTRAL, WRONG] = [1, 0, -1];
export const RATING_NAMES = { [CORRECT]: "correct", [NEUTRAL]: "neutral", [WRONG]: "wrong" };

const hasContent = (value) => value != null && value !== false && value.length !== 0;
const isBlank = (mark) => !Object.values(mark).some(hasContent);

/** The index of the step at which rating stops early, or -1. */
export function stoppingStep(marks, rules) {
  return rules.stop_at_first_error ? marks.findIndex((mark) => mark.rating === WRONG) : -1;
}

/** Marks after the first error stay in the draft, in case the error is taken back. */
function marksThatCount(marks, rules) {
  return marks.slice(0, stoppingStep(marks, rules) + 1 || marks.length);
}

/** The first thing that keeps a review from being finished: {step, message, needsCritique}, or null. */
export function findGap(marks, rules) {
  for (const [step, { rating, critique }] of marksThatCount(marks, rules).entries()) {
    if (rating == null) return { step, message: `Step ${step + 1} has no rating yet.` };
    if (rating === WRONG && rules.critique_required && !critique?.trim()) {
      return { step, message: `Say what is wrong with step ${step + 1}.`, needsCritique: true };
    }
  }
  return null;
}

export function marksToSend(marks, rules) {
  const counted = marksThatCount(marks, rules);
  return counted
    .slice(0, counted.findLastIndex((mark) => !isBlank(mark)) + 1)
    .map(({ category, criteria, ...mark }) => {
      const ofError = mark.rating === WRONG && {
        category: rules.categories.includes(category) ? category : null,
        criteria: criteria?.filter((criterion) => rules.criteria.includes(criterion)),
      };
      const fields = Object.entries({ ...mark, ...ofError }).filter(([, value]) => hasContent(value));
      return { rating: null, ...Object.fromEntries(fields) };
    });
}
