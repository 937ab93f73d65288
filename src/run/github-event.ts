// The event that started a GitHub Actions job.
import * as z from "zod";
import { readText } from "../system/files.ts";

const PullRequest = z.object({ title: z.string(), base: z.object({ sha: z.string() }) });
const GitHubEvent = z.object({ pull_request: PullRequest });

/** Undefined for any other kind of event. */
export function pullRequestIn(eventFile: string): z.infer<typeof PullRequest> | undefined {
  try {
    return GitHubEvent.parse(JSON.parse(readText(eventFile) ?? "")).pull_request;
  } catch {
    return undefined;
  }
}
