import { fromNow } from "./format";

const full = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** A moment as "3 hours ago", with the exact time on hover. */
export function Time({ at }: { at: string | null | undefined }) {
  if (!at) return null;
  const time = new Date(at);
  return (
    <time dateTime={at} title={full.format(time)}>
      {fromNow(time)}
    </time>
  );
}
