export type Theme = "system" | "light" | "dark";

export function applyTheme(theme = localStorage.getItem("theme") ?? "system") {
  document.documentElement.dataset.theme = theme;
}

export function chooseTheme(theme: Theme) {
  localStorage.setItem("theme", theme);
  applyTheme(theme);
}
