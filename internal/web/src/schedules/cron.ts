const days = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const aliases: Record<string, string> = {
  "@hourly": "0 * * * *",
  "@daily": "0 0 * * *",
  "@weekly": "0 0 * * 0",
  "@monthly": "0 0 1 * *",
  "@yearly": "0 0 1 1 *",
};

/** The commonest expressions in words. Any other has none, rather than a guess. */
export function cronInWords(cron = ""): string | undefined {
  const text = (Object.hasOwn(aliases, cron) && aliases[cron]) || cron.trim().split(/\s+/).join(" ");
  if (text === "* * * * *") return "Every minute";
  const step = Number(/^\*\/(\d+) \* \* \* \*$/.exec(text)?.[1]);
  if (step > 1 && 60 % step === 0) return `Every ${step} minutes`;
  const [, minute, hour, date] = /^([0-5]?\d) (\*|[01]?\d|2[0-3]) (.+)$/.exec(text) ?? [];
  if (!minute || !hour || !date) return undefined;
  const minutes = minute.padStart(2, "0");
  if (hour === "*") return date === "* * *" ? `Every hour at :${minutes}` : undefined;
  const day = dayInWords(date);
  return day && `${day} at ${hour.padStart(2, "0")}:${minutes}`;
}

function dayInWords(date: string): string | undefined {
  if (date === "* * *") return "Every day";
  if (date === "1 1 *") return "Every 1 January";
  if (date === "* * 1-5") return "Monday to Friday";
  const weekday = days[Number(/^\* \* (\d)$/.exec(date)?.[1])];
  if (weekday) return `Every ${weekday}`;
  const ofMonth = /^([1-9]|1\d|2[0-8]) \* \*$/.exec(date)?.[1];
  return ofMonth && `Day ${ofMonth} of every month`;
}

export function cadenceOf({ cron, time_zone = "UTC" }: { cron?: string; time_zone?: string }): string {
  return `${cronInWords(cron) ?? cron}, ${time_zone}`;
}
