// Hands the result of the loop to the user, with its true verdict.
import { withLineFeeds } from "../loop/answer";
import { type Attempt, HOLE, holesIn } from "../loop/attempt";
import * as md from "../markdown";
import type { Edit, Edits } from "../views/edits";
import type { Reply, Request } from "./command";
import { brief, verdicts } from "./verdicts";

export async function propose(
  file: Pick<Edit, "uri" | "original">,
  attempt: Attempt,
  request: Request,
  reply: Reply,
  edits: Edits,
): Promise<void> {
  const { text, report } = attempt;
  const holes = holesIn(text).length;
  reply.say(
    ...verdicts(report, request.project, false),
    holes > 0 ? `${md.counted(holes, "line")} marked \`${HOLE}\` ${holes === 1 ? "is" : "are"} left to fill.` : "",
  );
  if (text === withLineFeeds(file.original ?? "")) {
    reply.say("There is no edit to offer.");
    return;
  }
  reply.say(
    request.model
      ? "The tests have been read, not run."
      : "This is the draft alone. In Chat, `@utf` has your model fill it in.",
  );
  const id = edits.add({ ...file, text, verdict: brief(report) });
  reply.button({ title: "Review", command: "utf.reviewEdit", arguments: [id] });
  reply.button({
    title: report.summary.blocked > 0 ? "Apply Although Blocked" : "Apply",
    command: "utf.applyEdit",
    arguments: [id],
  });
  await edits.review(id);
}
