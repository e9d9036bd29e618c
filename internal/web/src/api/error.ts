import type { Failure } from "./operations.gen";

export type Problem = NonNullable<Failure["details"]["problems"]>[number];

/** A failure that the API answered with. */
export class ApiError extends Error {
  readonly failure: Failure;
  readonly status: number;

  constructor(failure: Failure, status: number) {
    super(failure.message);
    this.failure = failure;
    this.status = status;
  }
}

export function failureOf(error: unknown): Failure | undefined {
  return error instanceof ApiError ? error.failure : undefined;
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

export function problemsOf(error: unknown): Problem[] {
  return failureOf(error)?.details.problems ?? [];
}

/** What the API found wrong at a path of the input, or below it. */
export function problemAt(error: unknown, path: string): string | undefined {
  const within = (at = "") => at === path || at.startsWith(`${path}.`) || at.startsWith(`${path}[`);
  return problemsOf(error).find((problem) => within(problem.path))?.message;
}
