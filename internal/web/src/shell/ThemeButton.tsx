import { Monitor, Moon, Sun } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../ui/Button";
import { chooseTheme, currentTheme, themes } from "./theme";

const icons = { system: Monitor, light: Sun, dark: Moon };

export function ThemeButton() {
  const [theme, setTheme] = useState(currentTheme);
  const next = themes[themes.indexOf(theme) + 1] ?? "system";
  const choose = () => {
    chooseTheme(next);
    setTheme(next);
  };
  return <IconButton icon={icons[theme]} label={`Theme: ${theme}. Change to ${next}`} onClick={choose} />;
}
