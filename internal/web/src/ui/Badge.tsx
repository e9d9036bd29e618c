import type { ReactNode } from "react";
import { sentence } from "./format";
import "./Badge.css";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

const tones: Record<string, Tone> = {
  RUNNING: "accent",
  OPEN: "accent",
  APPROVED: "accent",
  SUCCEEDED: "good",
  RELEASED: "good",
  ACCEPTED: "good",
  DRAFT: "warn",
  ABORTED: "warn",
  MISSED: "warn",
  FAILED: "bad",
  UNKNOWN: "bad",
  REJECTED: "bad",
};

/** The tone of any of the API's phases and states. */
export function toneOf(status: string): Tone {
  return tones[status] ?? "neutral";
}

export function Status({ of }: { of: string }) {
  return <Badge tone={toneOf(of)}>{sentence(of)}</Badge>;
}
