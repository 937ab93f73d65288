export interface Task {
  /** Unique in its plan, and unchanged by ticking. It may hold any character that the file's own ids do. */
  id: string;
  title: string;
  /** All that the plan says about it, its criteria included, for the briefing. */
  text: string;
  done: boolean;
  /** The list is finished without it. */
  optional: boolean;
  /** A shell line that passes when the task is done. */
  check?: string;
  /** Ids of the tasks that come first. A task's subtasks are among them. */
  after: string[];
}
