const whole = new Intl.NumberFormat("en");

export function number(amount: number): string {
  return whole.format(amount);
}

/** "1 row", "2,000 rows". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${number(amount)} ${amount === 1 ? noun : plural}`;
}

/** "not_ready" and "NOT_READY" both give "Not ready". */
export function sentence(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase().replaceAll("_", " ");
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const relative = new Intl.RelativeTimeFormat("en");
const secondsIn = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };

/** "3 hours ago", "in 2 days". */
export function fromNow(time: Date): string {
  const seconds = (time.getTime() - Date.now()) / 1000;
  for (const [unit, size] of Object.entries(secondsIn)) {
    if (Math.abs(seconds) >= size) return relative.format(Math.trunc(seconds / size), unit as keyof typeof secondsIn);
  }
  return seconds > 5 ? "in under a minute" : "just now";
}
