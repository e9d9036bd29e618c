import "./underPolicy";
import Plotly from "plotly.js-cartesian-dist-min";
import { useEffect, useRef } from "react";
import { styled } from "./look";
import "./Chart.css";

const config = { displayModeBar: false, showTips: false };

/** A figure from the server, which has escaped its data. It follows its size and the theme. */
export default function Chart({ label, figure }: { label: string; figure: unknown }) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const draw = () => {
      const { data, layout } = styled(figure, element);
      void Plotly.react(element, data, layout, config);
    };
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    const resized = new ResizeObserver(draw);
    const themed = new MutationObserver(draw);
    // Observing reports the first size, and so draws.
    resized.observe(element);
    themed.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    scheme.addEventListener("change", draw);
    return () => {
      resized.disconnect();
      themed.disconnect();
      scheme.removeEventListener("change", draw);
    };
  }, [figure]);
  useEffect(() => {
    const element = host.current;
    return () => void (element && Plotly.purge(element));
  }, []);
  return <div ref={host} className="chart" role="img" aria-label={label} />;
}
