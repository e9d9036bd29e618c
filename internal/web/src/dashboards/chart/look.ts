import type { Data, Layout, Template } from "plotly.js";
import { toJson } from "../../api/json";

/** These stand apart from each other, and from a light or a dark ground. */
const colorway = ["#5b72e0", "#2fa99a", "#e8a33d", "#d9667b", "#9a72d4", "#58a9dc", "#8aab4f", "#c9805a", "#8790a2"];
const colorscale = ["#e3e8fb", "#2f43ad"].map((color, end): [number, string] => [end, color]);

type Trace = Record<string, unknown>;

/** Gives a figure the page's look and the element's size, wherever its author has not chosen otherwise. */
export function styled(figure: unknown, element: HTMLElement): { data: Data[]; layout: Partial<Layout> } {
  // Plotly changes what it is given, and knows no bigint.
  const { data, layout } = JSON.parse(toJson(figure)) as { data: Trace[]; layout: Partial<Layout> };
  const size = { width: element.clientWidth, height: element.clientHeight };
  return {
    data: data.map((trace) => ({ ...hoverFormats(trace, layout), ...trace })) as Data[],
    layout: { ...layout, ...size, template: templateOf(element) },
  };
}

/** By itself Plotly shows 12345.67 as 12.34567k. */
function hoverFormats(trace: Trace, layout: Partial<Layout>) {
  const isAmount = (value: unknown) => value === null || Number.isFinite(Number(value));
  const axes = (["x", "y"] as const).filter((axis) => {
    const values = trace[axis];
    return Array.isArray(values) && values.every(isAmount) && !layout[`${axis}axis`]?.hoverformat;
  });
  return Object.fromEntries(axes.map((axis) => [`${axis}hoverformat`, ",.15~r"]));
}

/** Plotly reads no CSS, so Chart.css hands it the theme's colours as those of the element. */
function templateOf(element: HTMLElement): Template {
  const { color, borderColor: line, backgroundColor: ground, fontFamily: family } = getComputedStyle(element);
  const axis = {
    automargin: true,
    gridcolor: line,
    linecolor: line,
    zerolinecolor: line,
    title: { standoff: 10 },
    ticks: "outside" as const,
    tickcolor: ground,
  };
  return {
    data: { pie: [{ marker: { line: { color: ground, width: 2 } } }], heatmap: [{ colorscale }] },
    layout: {
      colorway,
      font: { family, color, size: 12 },
      paper_bgcolor: ground,
      plot_bgcolor: ground,
      margin: { t: 12, r: 20, b: 36, l: 56 },
      bargap: 0.3,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal", font: { size: 11 } },
      hoverlabel: { font: { family } },
      xaxis: { ...axis, showgrid: false },
      yaxis: axis,
    },
  };
}
