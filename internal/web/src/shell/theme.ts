export const themes = ["system", "light", "dark"] as const;
export type Theme = (typeof themes)[number];

const stored = "dp.theme";

export function currentTheme(): Theme {
  return themes.find((theme) => theme === document.documentElement.dataset.theme) ?? "system";
}

export function chooseTheme(theme: Theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem(stored, theme);
}

export function restoreTheme() {
  // A browser may refuse storage to a framed page, which follows the system.
  if (window.top === window) document.documentElement.dataset.theme = localStorage.getItem(stored) ?? "system";
}
