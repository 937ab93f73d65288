/** What one attempt finds out and the next should not pay to find out again. It lasts as long as the process. */
export interface Lessons {
  /** By model, the most that the server has counted beyond what was sent, as a gateway that adds text does. */
  surplus: Map<string, number>;
  /** The models that have had a reply cut off. */
  cramped: Set<string>;
  /** Some call took so long that a five-minute cache would have lapsed. */
  slowCalls: boolean;
}

export const noLessons = (): Lessons => ({ surplus: new Map(), cramped: new Set(), slowCalls: false });
