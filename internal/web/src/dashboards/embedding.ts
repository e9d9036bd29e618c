/** internal/web lets other sites frame the pages below this path, and no others. */
export const embedBase = "/embed";

/** The key is in the fragment, which is sent to no server, so no log holds it. */
export function embedUrl(dashboard: string, key: string): string {
  return `${location.origin}${embedBase}/dashboards/${dashboard.replaceAll("/", ".")}#key=${key}`;
}

export function embeddedKey(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("key");
}
